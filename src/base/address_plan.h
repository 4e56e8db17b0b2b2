// The VM's regions sit at fixed, low addresses. Tables, code and records lie under 2 GiB, so that an instruction can
// name them in 32 bits; the heap lies low enough for a reference to be its address shifted, with no base to add.
// The first GiB is left to the `brk` heap of a host program that is not position-independent.
#pragma once

#include "base/sizes.h"

namespace dewar {

struct Region {
  uintptr_t start;
  size_t size;

  [[nodiscard]] constexpr uintptr_t end() const { return start + size; }
  [[nodiscard]] constexpr bool contains(uintptr_t address) const { return address - start < size; }
};

inline constexpr Region kClassTableRegion{0x4200'0000, 16 * kMiB};
inline constexpr Region kCodeRegion{0x4300'0000, 256 * kMiB};
inline constexpr Region kRecordRegion{0x5300'0000, 624 * kMiB};
inline constexpr Region kCardTableRegion{0x7a00'0000, 64 * kMiB};  // Last, since a wider heap extends it.
// For objects that are aligned on a word.
#if __has_feature(address_sanitizer)
inline constexpr Region kHeapRegion{0x0200'0000, kGiB};  // The sanitizer's shadow memory starts at 2 GiB.
#else
inline constexpr Region kHeapRegion{2 * kGiB, 30 * kGiB};
#endif

// Maps the class table, card table and record regions (zero, untouched). Idempotent; false if the addresses are taken.
// The heap and the code cache reserve their own regions.
bool reserve_fixed_regions();

}  // namespace dewar
