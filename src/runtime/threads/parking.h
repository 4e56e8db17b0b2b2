// Unsafe.park and Unsafe.unpark.
#pragma once

#include "runtime/threads/thread.h"

namespace dewar {

// `time` is milliseconds since the epoch if absolute; else nanoseconds, with 0 for no limit.
void park(Thread& thread, bool is_absolute, int64_t time);
// Does nothing to a thread that is not alive. Reaches no safepoint.
void unpark(Object* java_thread);

}  // namespace dewar
