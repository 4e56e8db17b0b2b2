// Parking, sleeping and interrupting.
#pragma once

#include "runtime/threads/thread.h"

namespace dewar {

// The java.lang.Thread that holds it, if it is the heart of one of java.util.concurrent's locks; or null.
Object* exclusive_owner_of(Object* object);
// `time` is milliseconds since the epoch if absolute; else nanoseconds, with 0 for no limit.
void park(Thread& thread, bool is_absolute, int64_t time);
// Does nothing to a thread that is not alive. Reaches no safepoint.
void unpark(Object* java_thread);

Throws<void> sleep_for(Thread& thread, int64_t milliseconds);
void yield_processor(Thread& thread);
// Ends the thread's wait, once Java has set its `interrupted` field. Reaches no safepoint.
void interrupt(Object* java_thread);
// Delivers a waiting Thread.stop; or else clears an interrupt and raises InterruptedException for it.
Throws<void> check_for_interrupt(Thread& thread, std::string_view message = {});

}  // namespace dewar
