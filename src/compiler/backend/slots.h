// Gives stack slots to spilled values. Those whose lifetimes are apart share one.
#pragma once

#include <algorithm>

#include "compiler/backend/allocation.h"

namespace dewar::compiler {

// Covers every position at which the value's slot may be read or written.
struct Lifetime {
  uint32_t start = UINT32_MAX;
  uint32_t end = 0;

  void include(uint32_t position) {
    start = std::min(start, position);
    end = std::max(end, position);
  }
};

// Returns the frame's size in words. `lifetimes` and `homes` are by node.
uint32_t assign_slots(List<Node*>& values, std::span<const Lifetime> lifetimes, uint32_t first_slot,
                      std::span<Home> homes);

}  // namespace dewar::compiler
