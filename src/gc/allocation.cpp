// The slow path of allocation, on which -XX:+StressGC collects.
#include "base/options.h"
#include "base/system.h"
#include "gc/buffers.h"
#include "gc/heap_state.h"
#include "gc/observer.h"
#include "gc/reserve.h"

namespace dewar::heap {
namespace {

constexpr size_t kBytesPerStressChance = 32;  // About one object.
constexpr uint64_t kStressCollectionsPerFull = 16;
constexpr uint64_t kStressCollectionsPerFullAmidCycles = 128;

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

Object* allocate_slowly(Mutator& mutator, size_t bytes) { return allocate(mutator, bytes, kReserveBytes); }

Object* allocate_with_reserve(Mutator& mutator, size_t bytes) { return allocate(mutator, bytes, 0); }

void retire(Mutator& mutator) { gc::retire_buffer(mutator); }

}  // namespace dewar::heap
