// The figures that the management beans and the counters report.
#include "base/options.h"
#include "base/system.h"
#include "gc/heap_state.h"

namespace dewar::heap {

void count_pause(Heap& heap, const gc::Pause& pause) {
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
  for (size_t index = 0; index < gc::kPoolCount - (is_young && !pause.is_mixed ? 1 : 0); ++index) {
    heap.used_after_collection[index] = heap.collector.pool(index).used;
  }
}

size_t used_bytes() { return the_heap->collector.used(); }
size_t maximum_bytes() { return the_heap->collector.limits().maximum; }
size_t committed_bytes() { return the_heap->collector.committed(); }

int64_t nanoseconds_since_full_collection() { return monotonic_nanoseconds() - load_relaxed(the_heap->last_full_end); }

size_t pool_count() { return gc::kPoolCount; }

PoolUsage pool_usage(size_t index) {
  const Locked locked(the_heap->lock);
  PoolUsage usage = the_heap->collector.pool(index);
  usage.used_after_collection = the_heap->used_after_collection[index];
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
