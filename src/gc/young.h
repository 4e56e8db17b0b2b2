// The boundary between the generations, for the parts that need no more of the heap's layout than that.
#pragma once

#include "base/sizes.h"

namespace dewar::gc {

inline uintptr_t young_start = UINTPTR_MAX;  // Set once, when the heap is reserved.

inline bool is_young(const void* address) { return address_of(address) >= young_start; }

}  // namespace dewar::gc
