// Reserves the fixed regions that no other part owns.
#include "base/address_plan.h"

#include "base/virtual_memory.h"

namespace dewar {

bool reserve_fixed_regions() {
  const auto reserve = [](Region region) {
    if (!map_memory_at(region)) return false;
    // These fill slowly or sparsely: a huge page would be mostly waste.
    advise_huge_pages(pointer_to<void>(region.start), region.size, false);
    return true;
  };
  static const bool reserved = reserve(kClassTableRegion) && reserve(kCardTableRegion) && reserve(kRecordRegion);
  return reserved;
}

}  // namespace dewar
