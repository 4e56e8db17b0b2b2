// Setting the heap up, and its spaces as the rest of the VM sees them.
#include "gc/heap.h"

#include "base/format.h"
#include "base/system.h"
#include "gc/buffers.h"
#include "gc/heap_state.h"
#include "gc/observer.h"

namespace dewar::heap {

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
  const bool has_mixed_collections = composition->family == gc::Family::GarbageFirst;
  the_heap = new Heap{.host = host,
                      .collector = *collector,
                      .log = gc::PauseLog(*collector),
                      .young = {.name = names.young_collector, .may_collect_old = has_mixed_collections},
                      .full = {.name = names.old_collector, .collects_old = true, .may_collect_old = true},
                      .cycles = {.name = composition->is_concurrent() ? names.title : ""},
                      .last_full_end = monotonic_nanoseconds()};
  return the_heap->log.open();
}

void report_at_exit() { the_heap->log.summarize(); }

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

}  // namespace dewar::heap
