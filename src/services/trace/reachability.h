// What keeps objects alive, as the collector sees it. Both are for use inside a pause.
#pragma once

#include "runtime/threads/thread.h"
#include "services/trace/objects.h"

namespace dewar::trace {

// The references in stepped frames, one by one; and how many there are of every other kind.
void record_roots(Records& records, MethodArea& area, Objects& objects, FunctionRef<Number(Thread&)> number_of);

// For each of the objects, a shortest path from a root that passes no referent, or else one that does; or that there is
// none. It gives up after looking at `budget` objects.
void record_paths(Records& records, const Objects& objects, const std::vector<Number>& wanted, size_t budget);

}  // namespace dewar::trace
