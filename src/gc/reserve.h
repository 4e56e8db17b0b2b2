// The last bytes below the heap's ceiling, which ordinary allocation leaves free.
#pragma once

#include "gc/heap.h"

namespace dewar::heap {

inline constexpr size_t kReserveBytes = 32 * kKiB;

// As allocate_slowly(), for an object that the program has been told exists, so that it is too late to refuse it.
Object* allocate_with_reserve(Mutator& mutator, size_t bytes);

}  // namespace dewar::heap
