// What escape analysis and deoptimisation must agree on.
#pragma once

#include <cstdint>

namespace dewar::compiler {

// Integer.valueOf() and Long.valueOf() share one instance for each of some numbers, from this one up.
inline constexpr int64_t kLeastSharedBox = -128;

// In place of a part's offset: how often the object is locked; and the array that holds a box's shared instances.
inline constexpr uint32_t kLockCountPart = 0, kBoxCachePart = 1;

}  // namespace dewar::compiler
