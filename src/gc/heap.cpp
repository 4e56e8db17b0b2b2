// The heap's front: the slow path of allocation, and what surrounds every collection, whatever the collector.
#include "gc/heap.h"

#include "base/log.h"
#include "base/options.h"
#include "base/stress.h"
#include "base/system.h"
#include "gc/buffers.h"
#include "gc/collector.h"
#include "gc/reserve.h"

namespace dewar::heap {
namespace {

using gc::Collection;

constexpr size_t kBytesPerStressChance = 32;  // About one object.
constexpr uint64_t kStressCollectionsPerFull = 16;

struct PoolHistory {
  size_t peak_used = 0;
  size_t used_after_collection = 0;
};

struct Heap {
  Host& host;
  size_t maximum;
  gc::References references;
  gc::Collector* collector = nullptr;

  // Guards allocation from the collector, and the stress state. Nothing stops for a pause while it holds this.
  Mutex lock;
  StressSchedule stress;
  size_t bytes_until_stress = 0;
  uint64_t stress_collections = 0;

  // Written inside pauses.
  CollectorUsage young{};
  CollectorUsage full{};
  int64_t last_full_end = 0;
  std::vector<PoolHistory> pools;

  [[nodiscard]] uint64_t collections() const { return young.collections + full.collections; }
  // Under the lock, or inside a pause.
  [[nodiscard]] size_t room(size_t spared) const { return maximum - std::min(maximum, collector->used() + spared); }
};

Heap* the_heap = nullptr;

std::string_view describe(CollectionCause cause) {
  switch (cause) {
    case CollectionCause::Allocation: return "Allocation Failure";
    case CollectionCause::Explicit: return "System.gc()";
    case CollectionCause::MetadataThreshold: return "Metadata GC Threshold";
    case CollectionCause::MetadataExhausted: return "Metadata GC Clear Soft References";
    case CollectionCause::Stress: return "Stress";
  }
  fatal("unknown cause of collection");
}

// Inside a pause.
void collect(Heap& heap, Collection kind, CollectionCause cause, size_t waiting) {
  gc::Collector& collector = *heap.collector;
  const bool is_full = kind != Collection::Young;
  heap.host.for_each_mutator([](Mutator& mutator) { gc::retire_buffer(mutator); });
  if (options.VerifyHeap) collector.verify("before a collection");
  for (size_t index = 0; index < heap.pools.size(); ++index) heap.pools[index].peak_used = pool_usage(index).peak_used;

  const size_t used_before = collector.used();
  const int64_t start = monotonic_nanoseconds();
  Owner* dead = collector.collect(kind, waiting);
  heap.references.advance_soft_clock();
  const int64_t end = monotonic_nanoseconds();

  LOG(Info, Gc, "GC({}) Pause {} ({}) {}M->{}M({}M) {:.3f}ms", heap.collections(), is_full ? "Full" : "Young",
      describe(cause), used_before / kMiB, collector.used() / kMiB, committed_bytes() / kMiB,
      static_cast<double>(end - start) / 1e6);
  CollectorUsage& usage = is_full ? heap.full : heap.young;
  ++usage.collections;
  usage.total_nanoseconds += end - start;
  if (is_full) store_relaxed(heap.last_full_end, end);
  // The old pool comes last, and a young collection does not collect it.
  for (size_t index = 0; index < heap.pools.size() - (is_full ? 0 : 1); ++index) {
    heap.pools[index].used_after_collection = collector.pool(index).used;
  }

  if (options.VerifyHeap) collector.verify("after a collection");
  if (dead != nullptr) heap.host.unload(dead);
  heap.host.collection_finished(is_full);
}

// Inside a pause. Tries ever costlier collections; false if none leaves room.
bool make_room(Heap& heap, size_t bytes, size_t spared) {
  const auto has_room = [&] { return bytes <= heap.room(spared); };
  if (heap.collector->collection_for(bytes) == Collection::Young) {
    collect(heap, Collection::Young, CollectionCause::Allocation, bytes);
    if (has_room()) return true;
  }
  collect(heap, Collection::Full, CollectionCause::Allocation, bytes);
  if (!has_room() && heap.references.kept_soft_references()) {
    collect(heap, Collection::FullClearingSoft, CollectionCause::Allocation, bytes);
  }
  return has_room();
}

// Collects if it is time. Returns how much may be allocated inline before the next call.
size_t pace_stress(Heap& heap, Mutator& mutator, size_t bytes) {
  bool is_due = false;
  size_t ahead = 0;
  {
    const Locked locked(heap.lock);
    is_due = heap.bytes_until_stress == 0;
    if (is_due) heap.bytes_until_stress = std::min<uint64_t>(heap.stress.next_gap(), kGiB) * kBytesPerStressChance;
    heap.bytes_until_stress -= std::min({heap.bytes_until_stress, bytes, kBytesPerStressChance});
    ahead = std::min(heap.bytes_until_stress, gc::kZeroedPiece);
    heap.bytes_until_stress -= ahead;
  }
  if (is_due) {
    heap.host.pause(mutator, [&] {
      const bool is_full = ++heap.stress_collections % kStressCollectionsPerFull == 0;
      collect(heap, is_full ? Collection::Full : heap.collector->collection_for(0), CollectionCause::Stress, 0);
    });
  }
  return ahead;
}

// Reaches no safepoint.
Object* allocate_without_collecting(Heap& heap, Mutator& mutator, size_t bytes, size_t ahead, size_t spared) {
  if (bytes <= gc::buffer_room(mutator)) return gc::allocate_in_buffer(mutator, bytes, ahead);

  const size_t wanted = gc::wanted_buffer_size(mutator, heap.collector->largest_buffer());
  const bool wants_buffer = spared != 0 && bytes <= wanted / 2 && gc::buffer_room(mutator) <= wanted / 16;
  gc::Block block;
  {
    const Locked locked(heap.lock);
    const size_t room = heap.room(spared);
    if (bytes > room) return nullptr;
    block =
        wants_buffer ? heap.collector->take_buffer(bytes, std::min(wanted, room)) : heap.collector->take_object(bytes);
  }
  if (!block) return nullptr;
  if (wants_buffer) {
    gc::install_buffer(mutator, block, wanted);
    return gc::allocate_in_buffer(mutator, bytes, ahead);
  }
  block.clear();
  mutator.retired_bytes += bytes;
  mutator.next_buffer_size = std::min(wanted + bytes, 2 * wanted);
  return pointer_to<Object>(block.start);
}

// Leaves `spared` bytes free.
Object* allocate(Mutator& mutator, size_t bytes, size_t spared) {
  Heap& heap = *the_heap;
  DCHECK(bytes != 0 && bytes % kObjectAlignment == 0);
  const size_t ahead = options.StressGC ? pace_stress(heap, mutator, bytes) : gc::kZeroedPiece;
  // Memory is taken only outside the pause, so that no later pause can find an object without a header.
  for (bool may_fit = true; may_fit;) {
    if (Object* object = allocate_without_collecting(heap, mutator, bytes, ahead, spared)) return object;
    const uint64_t collections_seen = heap.collections();
    heap.host.pause(mutator, [&] {
      if (heap.collections() == collections_seen) may_fit = make_room(heap, bytes, spared);
    });
  }
  return nullptr;
}

}  // namespace

std::expected<void, std::string> initialize(Host& host) {
  const auto limits = gc::choose_heap_limits();
  if (!limits) return std::unexpected(limits.error());
  auto* heap = new Heap{.host = host, .maximum = limits->maximum};
  if (reserve_fixed_regions()) heap->collector = gc::new_serial_collector(host, heap->references, *limits);
  if (heap->collector == nullptr) {
    delete heap;
    return std::unexpected(format("Could not reserve enough space for {}KB object heap", limits->maximum / kKiB));
  }
  heap->young = {.name = heap->collector->name(false), .collects_old = false};
  heap->full = {.name = heap->collector->name(true), .collects_old = true};
  heap->last_full_end = monotonic_nanoseconds();
  heap->pools.resize(heap->collector->pool_count());
  the_heap = heap;
  LOG(Info, Gc, "Using Serial");
  return {};
}

Object* allocate_slowly(Mutator& mutator, size_t bytes) { return allocate(mutator, bytes, kReserveBytes); }

Object* allocate_with_reserve(Mutator& mutator, size_t bytes) { return allocate(mutator, bytes, 0); }

void retire(Mutator& mutator) { gc::retire_buffer(mutator); }

void collect_fully(Mutator& mutator, CollectionCause cause) {
  const Collection kind = cause == CollectionCause::MetadataExhausted ? Collection::FullClearingSoft : Collection::Full;
  the_heap->host.pause(mutator, [&] { collect(*the_heap, kind, cause, 0); });
}

bool has_pending_references() { return load_relaxed(the_heap->references.pending()) != nullptr; }
Object* take_pending_references() { return exchange(the_heap->references.pending(), nullptr); }

void for_each_object(FunctionRef<void(Object*)> visit) {
  the_heap->host.for_each_mutator([](Mutator& mutator) { gc::retire_buffer(mutator); });
  the_heap->collector->for_each_object(visit);
}

Image image_to_save() { return the_heap->collector->old_space().as_image(); }

Image claim_image(size_t bytes) {
  gc::CardedSpace& space = the_heap->collector->image_space();
  space.set_top(space.start() + bytes);
  return space.as_image();
}

size_t used_bytes() { return the_heap->collector->used(); }
size_t maximum_bytes() { return the_heap->maximum; }

size_t committed_bytes() {
  size_t total = 0;
  for (size_t index = 0; index < pool_count(); ++index) total += the_heap->collector->pool(index).committed;
  return std::min(total, maximum_bytes());
}

int64_t nanoseconds_since_full_collection() { return monotonic_nanoseconds() - load_relaxed(the_heap->last_full_end); }

size_t pool_count() { return the_heap->pools.size(); }

PoolUsage pool_usage(size_t index) {
  const Locked locked(the_heap->lock);
  PoolUsage usage = the_heap->collector->pool(index);
  usage.peak_used = std::max(the_heap->pools[index].peak_used, usage.used);
  usage.used_after_collection = the_heap->pools[index].used_after_collection;
  return usage;
}

size_t collector_count() { return 2; }
CollectorUsage collector_usage(size_t index) { return index == 0 ? the_heap->young : the_heap->full; }

}  // namespace dewar::heap
