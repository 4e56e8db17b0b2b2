// The header of a condemned object that a young collection has reached.
#pragma once

#include "model/object.h"

namespace dewar::gc {

// In the status. The hash field then holds the copy's reference,
inline constexpr uint32_t kForwarded = 1U << 6;
// unless this is set too: the object is old, there was no room for a copy, and its hash is untouched.
inline constexpr uint32_t kLeftInPlace = 1U << 7;
static_assert(((kForwarded | kLeftInPlace) & ~Object::kCollectorMask) == 0);

}  // namespace dewar::gc
