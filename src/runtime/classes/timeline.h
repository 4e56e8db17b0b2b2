// The order in which classes were defined, initiated and initialised and calls were linked. Code that is compiled for
// the next run relies only on what had happened by the time it was wanted in this one. No safepoints.
#pragma once

#include "model/class.h"

namespace dewar {

using Moment = uint32_t;
inline constexpr Moment kNever = UINT32_MAX;

Moment current_moment();
Moment next_moment();  // For an event: later than every moment given so far.

// The loader has just recorded a class that another defined. Under class_lock.
void note_initiation(Loader& loader, Class& klass);
// Since when the loader has known the class, which is no array, by its name.
Moment initiation_of(const Loader& loader, const Class& klass);

}  // namespace dewar
