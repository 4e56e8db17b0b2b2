// The code region. Machine code fills one half; its records and maps, which are written as it runs, the other.
#pragma once

#include <map>
#include <set>

#include "base/address_plan.h"

namespace dewar::compiler {

// Best fit, with free neighbours joined. Not thread-safe.
class CodeHeap {
 public:
  CodeHeap(Region region, size_t granule) : region_(region), granule_(granule), top_(region.start) {}

  uintptr_t allocate(size_t bytes);  // 0 if there is no room.
  void release(uintptr_t start, size_t bytes);

  [[nodiscard]] size_t used_bytes() const { return used_bytes_; }
  [[nodiscard]] size_t committed_bytes() const { return align_up(top_ - region_.start, kPageSize); }

 private:
  void add_gap(uintptr_t start, size_t bytes);
  void remove_gap(uintptr_t start, size_t bytes);

  Region region_;
  size_t granule_;
  uintptr_t top_;
  size_t used_bytes_ = 0;
  std::map<uintptr_t, size_t> gaps_by_start_;
  std::set<std::pair<size_t, uintptr_t>> gaps_by_size_;
};

inline constexpr size_t kCodeGranule = 64;
inline constexpr Region kStubRegion{kCodeRegion.start, 4 * kKiB};
inline constexpr Region kMachineCodeRegion{kStubRegion.end(), (128 * kMiB) - kStubRegion.size};
// Words that code reads by address: the stress counter, then the addresses of routines and builtins.
inline constexpr Region kWordRegion{kMachineCodeRegion.end(), kMiB};
// For each granule of machine code, its CompiledCode.
inline constexpr Region kCodeIndexRegion{kWordRegion.end(), 128 * kMiB / kCodeGranule * sizeof(uint32_t)};
inline constexpr Region kCodeDataRegion{kCodeIndexRegion.end(), kCodeRegion.end() - kCodeIndexRegion.end()};

// Calm guards count it down, and fail once it is negative.
inline int32_t& stress_counter() { return *pointer_to<int32_t>(kWordRegion.start); }

}  // namespace dewar::compiler
