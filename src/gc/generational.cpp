// Allocation and collection policy for an Eden, two survivor spaces and an old space.
#include "gc/generational.h"

#include "base/system.h"
#include "gc/verifier.h"

namespace dewar::gc {

Generational::Generational(Host& host, References& references, const HeapLimits& limits)
    : host_(host),
      references_(references),
      limits_(limits),
      sizing_(limits, monotonic_nanoseconds()),
      eden_capacity_(sizing_.eden_size()) {}

Block Generational::take_buffer(size_t least, size_t wanted) {
  const size_t room = std::min(eden_capacity_ - spaces_.eden.used(), free_bytes());
  return least <= room ? spaces_.eden.take(std::min(wanted, room)) : Block{};
}

Block Generational::take_object(size_t bytes) {
  if (!is_large(bytes)) return take_buffer(bytes, bytes);
  if (bytes > free_bytes() || spaces_.old.used() + bytes > std::max(sizing_.old_limit(), granted_)) return {};
  sizing_.allocated_in_old(bytes);
  return spaces_.old.take_object(bytes);
}

size_t Generational::largest_buffer() const { return align_down(eden_capacity_ / 32, kObjectAlignment); }

Collection Generational::collection_for(size_t bytes) const {
  const size_t old_wanted = spaces_.old.used() + (is_large(bytes) ? bytes : 0);
  return old_wanted > sizing_.old_limit() ? Collection::Full : Collection::Young;
}

Owner* Generational::collect(Collection kind, size_t waiting) {
  const int64_t start = monotonic_nanoseconds();
  const size_t eden_used = spaces_.eden.used();
  const size_t old_used = spaces_.old.used();
  references_.begin(limits_.maximum - old_used, kind == Collection::FullClearingSoft);
  if (kind == Collection::Young) {
    const Survival survival = collect_young();
    sizing_.young_collected({start, monotonic_nanoseconds()}, eden_used, survival, spaces_.old.used());
    fit_young_generation();
    return nullptr;
  }

  Owner* dead = collect_all();
  const size_t granted = waiting <= free_bytes() ? waiting : 0;
  sizing_.fully_collected({start, monotonic_nanoseconds()}, old_used, spaces_.old.used(), granted);
  granted_ = spaces_.old.used() + granted;
  fit_young_generation();
  // A program that filled the old space will fill it again; one that asked for the collection wants its memory back.
  spaces_.old.trim(waiting != 0 ? sizing_.old_limit() : 0);
  spaces_.survivors().trim(0);
  spaces_.empty_survivors().trim(0);
  return dead;
}

void Generational::fit_young_generation() {
  eden_capacity_ = std::min(sizing_.eden_size(), free_bytes());
  spaces_.eden.trim(eden_capacity_ + Space::kOverrun);
  spaces_.empty_survivors().trim(sizing_.survivor_size() + Space::kOverrun);
}

void Generational::verify(std::string_view when) { verify_heap(host_, spaces_, references_, when); }

PoolUsage Generational::pool(size_t index) const {
  const size_t first_eden = limits_.smallest_eden;
  if (index == 0) {
    return {"Eden Space", first_eden, spaces_.eden.used(), eden_capacity_, limits_.largest_eden};
  }
  const size_t survivors = spaces_.young_used() - spaces_.eden.used();
  const size_t survivor_size = std::max(survivors, sizing_.survivor_size());
  if (index == 1) {
    return {"Survivor Space", limits_.survivor_for(first_eden), survivors, survivor_size,
            limits_.survivor_for(limits_.largest_eden)};
  }
  const size_t beside_young = limits_.maximum - std::min(limits_.maximum, eden_capacity_ + survivor_size);
  const size_t committed = std::max(spaces_.old.used(), std::min(sizing_.old_limit(), beside_young));
  const size_t initial = limits_.initial - std::min(limits_.initial, limits_.young_for(first_eden));
  return {"Tenured Gen", initial, spaces_.old.used(), committed, limits_.maximum};
}

}  // namespace dewar::gc
