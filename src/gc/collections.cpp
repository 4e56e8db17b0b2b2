// What surrounds every collection, whatever the collector.
#include "base/options.h"
#include "base/system.h"
#include "gc/buffers.h"
#include "gc/heap_state.h"
#include "gc/observer.h"
#include "gc/root_set.h"

namespace dewar::heap {
namespace {

std::string_view name_for_observer(const gc::Pause& pause) {
  if (pause.kind == Collection::Young) return pause.is_mixed ? "Mixed" : "Young";
  return pause.is_full() ? "Full" : pause.kind == Collection::Remark ? "Remark" : "Initial mark";
}

// Under stress, a large heap would spend nearly all its time on them.
bool is_whole_check_due(Heap& heap, Collection kind) {
  constexpr uint8_t kCollectionsPerCheck = 16;
  if (!options.StressGC || gc::spacing_of_checks(heap.collector.pool(gc::kOldPool).used) == 0) return true;
  return heap.checked_collections[std::to_underlying(kind)]++ % kCollectionsPerCheck == 0;
}

}  // namespace

void collect(Heap& heap, Collection kind, CollectionCause cause, size_t waiting, std::string_view stated_cause) {
  gc::Collector& collector = heap.collector;
  heap.host.for_each_mutator([](Mutator& mutator) { gc::retire_buffer(mutator); });
  const bool verifies_all = options.VerifyHeap && is_whole_check_due(heap, kind);
  if (!std::exchange(heap.is_verified, false) && verifies_all) collector.verify("before a collection", true);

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
  const bool has_traced_old = kind != Collection::Young && kind != Collection::InitialMark;
  if (options.VerifyHeap && kind != Collection::InitialMark) collector.verify("after a collection", verifies_all);
  if (has_traced_old) heap.host.unload(pause.dead);
  gc::release_empty_root_chunks(has_traced_old);
  pause.time.end = monotonic_nanoseconds();
  heap.log.pause_ends(pause);
  count_pause(heap, pause);

  if (kind != Collection::InitialMark) heap.host.collection_finished();
  if (heap_observer.collection_ends != nullptr) {
    heap_observer.collection_ends(name_for_observer(pause), heap.log.describe_cause(pause));
  }
  call_background_thread(heap, pause, used_before);
  heap.is_verified = verifies_all && pause.followed_by.has_value();
  if (pause.followed_by) collect(heap, *pause.followed_by, cause, waiting);
}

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

void collect_fully(Mutator& mutator, CollectionCause cause, std::string_view stated_cause) {
  const Collection kind = cause == CollectionCause::MetadataExhausted ? Collection::FullClearingSoft : Collection::Full;
  the_heap->host.pause(mutator, [&] { collect(*the_heap, kind, cause, 0, stated_cause); });
}

bool has_pending_references() { return load_relaxed(gc::References::pending()) != nullptr; }
Object* take_pending_references() { return exchange(gc::References::pending(), nullptr); }

}  // namespace dewar::heap
