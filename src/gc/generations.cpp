// Lays the spaces out in the heap's region.
#include "gc/generations.h"

#include "base/options.h"
#include "gc/young.h"

namespace dewar::gc {
namespace {

constexpr size_t kImageReserve = 64 * kMiB;

}  // namespace

bool Generations::reserve(const HeapLimits& limits) {
  const Region whole = heap_region(object_alignment);
  uintptr_t next = whole.start;
  const auto carve = [&](size_t bytes) {
    const Region region{next, align_up(bytes + Space::kOverrun, kHugePageSize)};
    next = region.end();
    return region;
  };
  if (limits.maximum > whole.size) return false;
  // The run that makes a snapshot has none, and its old space takes that place.
  const Region for_image = options.DumpSnapshot.empty() ? carve(kImageReserve) : Region{next, 0};
  const Region for_old = carve(limits.maximum + limits.overflow + limits.slack);
  const Region for_low = carve(limits.survivor_for(limits.largest_eden) + Space::kOverrun);
  const Region for_eden = carve(limits.largest_eden);
  const Region for_high = carve(for_low.size - Space::kOverrun);
  if (next > whole.end() || !map_memory_at({whole.start, next - whole.start})) return false;
  const uintptr_t cards_end = address_of(&card_of(pointer_to<void>(next)));
  if (cards_end > kCardTableRegion.end()) {
    if (!map_memory_at({kCardTableRegion.end(), cards_end - kCardTableRegion.end()})) return false;
  }

  survivor_spaces_[0].place(for_low, kHugePageSize);
  eden.place(for_eden, kHugePageSize);
  survivor_spaces_[1].place(for_high, kHugePageSize);
  young_start = for_low.start;
  return image.place(for_image, for_image.size) && old.place(for_old, 2 * kHugePageSize);
}

void Generations::for_each_young_object(FunctionRef<void(Object*)> visit) const {
  for (const Space* space : {&survivor_spaces_.front(), &eden, &survivor_spaces_.back()}) {
    for_each_object_in(space->used_region(), visit);
  }
}

}  // namespace dewar::gc
