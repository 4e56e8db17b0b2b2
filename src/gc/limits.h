// The bounds that the options, and the address space, set to the heap and its generations.
#pragma once

#include <expected>
#include <string>

#include "base/address_plan.h"
#include "gc/composition.h"

namespace dewar::gc {

// What the old space may hold before its first collection.
inline constexpr size_t kFirstHeadroom = 24 * kMiB;

struct HeapLimits {
  size_t maximum;
  size_t initial;  // Memory that the user has granted in advance; 0 if none.
  size_t smallest_eden;
  size_t largest_eden;
  size_t survivor_ratio;
  size_t first_eden = 0;
  size_t overflow = 0;      // Address space beyond `maximum`, into which a collection may copy.
  size_t slack = 0;         // More of it, for holes that hold no memory.
  size_t region_size = 0;   // 0 without regions.
  int64_t pause_goal = 0;   // In nanoseconds; 0 if there is none.
  bool is_classic = false;  // The generations have fixed shares of the heap.
  bool aims_at_time_ratio = false;
  bool keeps_free_ratios = false;

  [[nodiscard]] size_t survivor_for(size_t eden) const { return align_up(eden / survivor_ratio, kPageSize); }
  [[nodiscard]] size_t young_for(size_t eden) const { return eden + (2 * survivor_for(eden)); }
  [[nodiscard]] size_t eden_within(size_t young) const { return young * survivor_ratio / (survivor_ratio + 2); }
  [[nodiscard]] bool is_young_fixed() const { return smallest_eden == largest_eden; }
};

// The addresses that references reach.
Region heap_region(size_t alignment);
// The least that `options` allow, and whose region holds the heap.
size_t choose_alignment();
// From `options`, to which the choices are written back. The error is the text to print.
std::expected<HeapLimits, std::string> choose_heap_limits(const Composition& composition);

}  // namespace dewar::gc
