// The heap's front: the slow path of allocation, and what surrounds every collection, whatever the collector.
#include "gc/heap.h"

#include <climits>

#include "base/format.h"
#include "base/options.h"
#include "base/stress.h"
#include "base/system.h"
#include "gc/buffers.h"
#include "gc/collector.h"
#include "gc/observer.h"
#include "gc/pause_log.h"
#include "gc/reserve.h"

namespace dewar::heap {
namespace {

using gc::Collection;

constexpr size_t kBytesPerStressChance = 32;  // About one object.
constexpr uint64_t kStressCollectionsPerFull = 16;
constexpr uint64_t kStressCollectionsPerFullAmidCycles = 128;
constexpr size_t kWorthReturning = 32 * kMiB;

struct PoolHistory {
  size_t peak_used = 0;
  size_t used_after_collection = 0;
};

struct Heap {
  Host& host;
  size_t maximum;
  gc::Collector& collector;
  gc::PauseLog log;

  // Guards allocation from the collector, and the stress state. Nothing stops for a pause while it holds this.
  Mutex lock;
  StressSchedule stress;
  size_t bytes_until_stress = 0;
  uint64_t stress_collections = 0;

  // Written inside pauses.
  CollectorUsage young{};
  CollectorUsage full{};
  CollectorUsage cycles{};
  uint64_t collections = 0;  // Those that emptied Eden.
  int64_t last_full_end = 0;
  std::array<PoolHistory, gc::kPoolCount> pools{};
  bool is_verified = false;  // And unchanged since.
  bool has_background_thread = false;
  uint32_t summons = 0;  // The background thread sleeps on this.
  uint32_t cycles_started = 0;
  uint32_t cycles_ended = 0;  // Also by the background thread. Those who wait for a cycle sleep on this.
};

Heap* the_heap = nullptr;

void count(Heap& heap, const gc::Pause& pause) {
  const bool is_young = pause.kind == Collection::Young;
  // As in HotSpot, CMS counts a cycle as an old collection, and G1 counts only full ones.
  const bool is_uncounted =
      pause.kind == Collection::InitialMark || (pause.kind == Collection::Remark && options.UseG1GC);
  CollectorUsage& usage = is_uncounted ? heap.cycles : is_young ? heap.young : heap.full;
  ++usage.collections;
  usage.total_nanoseconds += pause.time.nanoseconds();
  usage.last_cause = heap.log.describe_cause(pause);
  if (!is_young && !pause.is_full()) return;
  ++heap.collections;
  if (!is_young) store_relaxed(heap.last_full_end, pause.time.end);
  // The old pool comes last.
  for (size_t index = 0; index < heap.pools.size() - (is_young && !pause.is_mixed ? 1 : 0); ++index) {
    heap.pools[index].used_after_collection = heap.collector.pool(index).used;
  }
}

// Inside a pause.
bool ensure_background_thread(Heap& heap) {
  if (!gc::may_start_threads()) return false;
  if (!heap.has_background_thread) heap.has_background_thread = heap.host.start_background_thread();
  return heap.has_background_thread;
}

void announce_end_of_cycle(Heap& heap) {
  fetch_add(heap.cycles_ended, 1);
  futex_wake(heap.cycles_ended, INT_MAX);
}

void await_end_of_cycle(Heap& heap, Mutator& mutator, uint32_t cycle) {
  for (uint32_t ended = 0; static_cast<int32_t>(cycle - (ended = load_acquire(heap.cycles_ended))) > 0;) {
    heap.host.step_aside(mutator, [&] { futex_wait(heap.cycles_ended, ended); });
  }
}

// A program that stays small, and needs no concurrent cycle, never has the thread.
void call_background_thread(Heap& heap, const gc::Pause& pause, size_t used_before) {
  const bool may_return_memory =
      options.IdleGCInterval != 0 && used_before > std::max(kWorthReturning, options.InitialHeapSize);
  const bool has_work = pause.starts_cycle || heap.collector.has_pages_to_prepare();
  if (has_work || may_return_memory) ensure_background_thread(heap);
  if (pause.starts_cycle) ++heap.cycles_started;
  if (pause.abandons_cycle) announce_end_of_cycle(heap);
  if (!has_work) return;
  fetch_add(heap.summons, 1);
  futex_wake(heap.summons, 1);
}

std::string_view name_for_observer(const gc::Pause& pause) {
  if (pause.kind == Collection::Young) return pause.is_mixed ? "Mixed" : "Young";
  return pause.is_full() ? "Full" : pause.kind == Collection::Remark ? "Remark" : "Initial mark";
}

// Inside a pause. Also does whatever the collector says must follow.
void collect(Heap& heap, Collection kind, CollectionCause cause, size_t waiting, std::string_view stated_cause = {}) {
  gc::Collector& collector = heap.collector;
  heap.host.for_each_mutator([](Mutator& mutator) { gc::retire_buffer(mutator); });
  if (options.VerifyHeap && !std::exchange(heap.is_verified, false)) collector.verify("before a collection");
  for (size_t index = 0; index < heap.pools.size(); ++index) heap.pools[index].peak_used = pool_usage(index).peak_used;

  if (heap_observer.collection_starts != nullptr) heap_observer.collection_starts();
  const size_t used_before = collector.used();
  gc::Pause pause{.kind = kind,
                  .cause = cause,
                  .stated_cause = stated_cause,
                  .waiting = waiting,
                  .time = {.start = monotonic_nanoseconds()}};
  collector.prepare(pause);
  heap.log.pause_starts(pause);
  collector.collect(pause);
  gc::References::advance_soft_clock();
  if (options.VerifyHeap && kind != Collection::InitialMark) collector.verify("after a collection");
  if (kind != Collection::Young && kind != Collection::InitialMark) heap.host.unload(pause.dead);
  pause.time.end = monotonic_nanoseconds();
  heap.log.pause_ends(pause);
  count(heap, pause);

  if (kind != Collection::InitialMark) heap.host.collection_finished(kind != Collection::Young);
  if (heap_observer.collection_ends != nullptr) {
    heap_observer.collection_ends(name_for_observer(pause), heap.log.describe_cause(pause));
  }
  call_background_thread(heap, pause, used_before);
  heap.is_verified = pause.followed_by.has_value();
  if (pause.followed_by) collect(heap, *pause.followed_by, cause, waiting);
}

// Inside a pause. Tries ever costlier collections; false if none leaves room.
bool make_room(Heap& heap, size_t bytes, size_t spared) {
  const auto has_room = [&] { return heap.collector.has_room(bytes, spared); };
  if (heap.collector.collection_for(bytes) == Collection::Young) {
    collect(heap, Collection::Young, CollectionCause::Allocation, bytes);
    if (has_room()) return true;
  }
  collect(heap, Collection::Full, CollectionCause::Allocation, bytes);
  if (!has_room() && heap.collector.kept_soft_references()) {
    collect(heap, Collection::FullClearingSoft, CollectionCause::Allocation, bytes);
  }
  return has_room();
}

// Between its steps a pause may come, and may abandon the cycle.
void advance_cycle(Heap& heap, Mutator& mutator) {
  const gc::Phase phase = heap.collector.phase();
  if (!heap.collector.advance([&] { return heap.host.is_awaited(mutator); })) {
    heap.host.step_aside(mutator, [] {});
  } else if (phase == gc::Phase::Sweeping) {
    heap.log.sweep_ends();
    announce_end_of_cycle(heap);
  } else {
    const uint32_t cycle = heap.cycles_started;
    heap.host.pause(mutator, [&] {
      if (heap.collector.phase() != gc::Phase::Marking || heap.cycles_started != cycle) return;
      collect(heap, heap.collector.collection_to_end_marking(), CollectionCause::Remark, 0);
    });
  }
}

// Sleeps for the interval, unless there is work. True if the process did next to nothing meanwhile.
bool sleep_while_idle(Heap& heap, Mutator& mutator) {
  constexpr int64_t kBusyOneIn = 50;
  const int64_t interval = options.IdleGCInterval != 0 ? options.IdleGCInterval * 1'000'000 : kNoTimeout;
  const uint32_t summons = heap.summons;
  const uint64_t collections = heap.collections;
  const int64_t busy_before = gc::process_time().total();
  bool was_woken = false;
  heap.host.step_aside(mutator, [&] { was_woken = futex_wait(heap.summons, summons, interval); });
  return !was_woken && heap.collections == collections &&
         gc::process_time().total() - busy_before < interval / kBusyOneIn;
}

// Whether an idle program is worth collecting again. Soon, if the heap has grown since the last time; but a program
// that only ticks over is left alone for longer and longer.
class IdleSchedule {
 public:
  // After each idle interval.
  bool is_due(const Heap& heap) {
    committed_before_ = heap.collector.committed();
    const bool has_grown = committed_before_ > committed_ + std::max(8 * kMiB, committed_ / 8);
    is_settling_ |= heap.collections != collections_ && (has_grown || ++waited_ > patience_);
    return is_settling_;
  }

  void settled(const Heap& heap) {
    const size_t committed = heap.collector.committed();
    patience_ = committed < committed_before_ / 16 * 15 ? kLeastPatience : std::min(2 * patience_, kMostPatience);
    is_settling_ = false;
    waited_ = 0;
    collections_ = heap.collections;
    committed_ = committed;
  }

 private:
  static constexpr int kLeastPatience = 6, kMostPatience = 360;  // In intervals.

  bool is_settling_ = false;  // Which may take several collections.
  uint64_t collections_ = 0;
  size_t committed_ = 0;
  size_t committed_before_ = 0;  // The latest collection.
  int patience_ = kLeastPatience;
  int waited_ = 0;
};

// In bytes.
size_t next_stress_gap(Heap& heap) {
  const size_t gap = std::min<uint64_t>(heap.stress.next_gap(), kGiB) * kBytesPerStressChance;
  return options.StressRate != 0 ? gap : gap + gc::spacing_of_checks(heap.collector.pool(gc::kOldPool).used);
}

// Collects if it is time. Returns how much may be allocated inline before the next call.
size_t pace_stress(Heap& heap, Mutator& mutator, size_t bytes) {
  bool is_due = false;
  size_t ahead = 0;
  {
    const Locked locked(heap.lock);
    is_due = heap.bytes_until_stress == 0;
    if (is_due) heap.bytes_until_stress = next_stress_gap(heap);
    heap.bytes_until_stress -= std::min({heap.bytes_until_stress, bytes, kBytesPerStressChance});
    ahead = std::min(heap.bytes_until_stress, gc::kZeroedPiece);
    heap.bytes_until_stress -= ahead;
  }
  if (is_due) {
    heap.host.pause(mutator, [&] {
      const bool has_cycles = heap.collector.composition().is_concurrent();
      const bool is_full =
          ++heap.stress_collections % (has_cycles ? kStressCollectionsPerFullAmidCycles : kStressCollectionsPerFull) ==
          0;
      collect(heap, is_full ? Collection::Full : heap.collector.collection_for(0), CollectionCause::Stress, 0);
    });
  }
  return ahead;
}

// Reaches no safepoint.
Object* allocate_without_collecting(Heap& heap, Mutator& mutator, size_t bytes, size_t ahead, size_t spared) {
  const size_t tenured_from = heap.collector.pretenured_size();
  const bool may_use_buffer = bytes < tenured_from && options.UseTLAB;
  ahead = std::min(ahead, align_down(tenured_from - 1, object_alignment));  // Inline allocation makes no such test.
  if (may_use_buffer && bytes <= gc::buffer_room(mutator)) return gc::allocate_in_buffer(mutator, bytes, ahead);

  const size_t wanted = gc::wanted_buffer_size(mutator, heap.collector.largest_buffer());
  const bool wants_buffer =
      may_use_buffer && spared != 0 && bytes <= wanted / 2 && gc::buffer_room(mutator) <= wanted / 16;
  gc::Block block;
  {
    const Locked locked(heap.lock);
    block =
        wants_buffer ? heap.collector.take_buffer(bytes, wanted, spared) : heap.collector.take_object(bytes, spared);
  }
  if (!block) return nullptr;
  if (const auto tell = load_relaxed(heap_observer.allocated)) tell(block.start, block.end - block.start);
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
  DCHECK(bytes != 0 && bytes % object_alignment == 0);
  const size_t ahead = options.StressGC ? pace_stress(heap, mutator, bytes) : gc::kZeroedPiece;
  // Memory is taken only outside the pause, so that no later pause can find an object without a header.
  for (bool may_fit = true; may_fit;) {
    if (Object* object = allocate_without_collecting(heap, mutator, bytes, ahead, spared)) return object;
    const uint64_t collections_seen = heap.collections;
    const int64_t asked = monotonic_nanoseconds();
    heap.host.pause(mutator, [&] {
      if (heap.collections != collections_seen) return;
      heap.collector.waited_for_threads(monotonic_nanoseconds() - asked);
      may_fit = make_room(heap, bytes, spared);
    });
  }
  return nullptr;
}

}  // namespace

size_t alignment() { return gc::choose_alignment(); }

std::expected<void, std::string> initialize(Host& host) {
  gc::may_start_threads();  // The first call notes which process this is.
  const auto composition = gc::choose_composition();
  if (!composition) return std::unexpected(composition.error());
  const auto limits = gc::choose_heap_limits(*composition);
  if (!limits) return std::unexpected(limits.error());
  gc::Collector* collector = reserve_fixed_regions() ? gc::new_collector(host, *composition, *limits) : nullptr;
  if (collector == nullptr) {
    return std::unexpected(format("Could not reserve enough space for {}KB object heap", limits->maximum / kKiB));
  }
  const gc::Names names = composition->names();
  the_heap = new Heap{.host = host,
                      .maximum = limits->maximum,
                      .collector = *collector,
                      .log = gc::PauseLog(*collector),
                      .young = {.name = names.young_collector, .collects_old = false},
                      .full = {.name = names.old_collector, .collects_old = true},
                      .cycles = {.name = composition->is_concurrent() ? names.title : ""},
                      .last_full_end = monotonic_nanoseconds()};
  return the_heap->log.open();
}

void work_in_background(Mutator& mutator) {
  Heap& heap = *the_heap;
  for (IdleSchedule idle;;) {
    if (const Region pages = heap.collector.take_pages_to_prepare(); pages.size != 0) {
      heap.host.step_aside(mutator, [&] { gc::prepare_pages(pages); });
    } else if (heap.collector.phase() != gc::Phase::Idle) {
      advance_cycle(heap, mutator);
    } else if (sleep_while_idle(heap, mutator) && idle.is_due(heap)) {
      heap.host.pause(mutator, [&] {
        collect(heap, heap.collector.collection_of_old(CollectionCause::Idle), CollectionCause::Idle, 0);
        if (!heap.collector.has_more_to_free()) idle.settled(heap);
      });
    }
  }
}

void report_at_exit() { the_heap->log.summarize(); }

Object* allocate_slowly(Mutator& mutator, size_t bytes) { return allocate(mutator, bytes, kReserveBytes); }

Object* allocate_with_reserve(Mutator& mutator, size_t bytes) { return allocate(mutator, bytes, 0); }

void retire(Mutator& mutator) { gc::retire_buffer(mutator); }

void collect_fully(Mutator& mutator, CollectionCause cause, std::string_view stated_cause) {
  const Collection kind = cause == CollectionCause::MetadataExhausted ? Collection::FullClearingSoft : Collection::Full;
  the_heap->host.pause(mutator, [&] { collect(*the_heap, kind, cause, 0, stated_cause); });
}

void collect_concurrently(Mutator& mutator, CollectionCause cause) {
  Heap& heap = *the_heap;
  const bool waits = cause == CollectionCause::Explicit;
  // The first young collection only promotes, unless nothing is young. A cycle that is under way does not count.
  for (bool is_done = false; !is_done;) {
    uint32_t cycle = 0;
    heap.host.pause(mutator, [&] {
      const uint32_t earlier = heap.cycles_started;
      if (heap.collector.collection_of_old(cause) == Collection::Full || !ensure_background_thread(heap)) {
        collect(heap, Collection::Full, cause, 0);
        is_done = true;
      } else if (heap.collector.phase() == gc::Phase::Idle) {
        collect(heap, Collection::Young, cause, 0);
        if (heap.cycles_started == earlier) collect(heap, Collection::Young, cause, 0);
        is_done = heap.cycles_started != earlier;
      } else {
        is_done = !waits;
      }
      cycle = heap.cycles_started;
    });
    if (waits) await_end_of_cycle(heap, mutator, cycle);
  }
}

bool has_pending_references() { return load_relaxed(gc::References::pending()) != nullptr; }
Object* take_pending_references() { return exchange(gc::References::pending(), nullptr); }

void for_each_object(FunctionRef<void(Object*)> visit) {
  the_heap->host.for_each_mutator([](Mutator& mutator) { gc::retire_buffer(mutator); });
  // The caller may keep what was dead when a snapshot was taken.
  the_heap->collector.for_each_object([&](Object* object) { visit(strengthen(object)); });
}

Image image_to_save() { return the_heap->collector.spaces().old.as_image(); }

Image claim_image(size_t bytes) {
  gc::CardedSpace& space = the_heap->collector.spaces().image;
  space.set_top(space.start() + bytes);
  return space.as_image();
}

HeapSpace space_of(const Object* object) {
  const gc::Generations& spaces = the_heap->collector.spaces();
  if (spaces.eden.reserved().contains(address_of(object))) return HeapSpace::Eden;
  if (spaces.young_region().contains(address_of(object))) return HeapSpace::Survivor;
  return spaces.movable_region().contains(address_of(object)) ? HeapSpace::Old : HeapSpace::Image;
}

size_t used_bytes() { return the_heap->collector.used(); }
size_t maximum_bytes() { return the_heap->maximum; }

size_t committed_bytes() { return the_heap->collector.committed(); }

int64_t nanoseconds_since_full_collection() { return monotonic_nanoseconds() - load_relaxed(the_heap->last_full_end); }

size_t pool_count() { return the_heap->pools.size(); }

PoolUsage pool_usage(size_t index) {
  const Locked locked(the_heap->lock);
  PoolUsage usage = the_heap->collector.pool(index);
  usage.peak_used = std::max(the_heap->pools[index].peak_used, usage.used);
  usage.used_after_collection = the_heap->pools[index].used_after_collection;
  return usage;
}

size_t collector_count() { return 2; }
CollectorUsage collector_usage(size_t index) { return index == 0 ? the_heap->young : the_heap->full; }
CollectorUsage cycle_usage() { return the_heap->cycles; }

size_t worker_count() {
  const gc::Composition& composition = the_heap->collector.composition();
  return std::max(composition.young_workers, composition.full_workers);
}

}  // namespace dewar::heap
