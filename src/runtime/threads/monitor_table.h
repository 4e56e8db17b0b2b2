// The side table from objects to their monitors. Its key is the identity hash, so moving objects leaves it valid.
#pragma once

#include "runtime/threads/inflated_monitor.h"

namespace dewar {

// Null unless the lock is Inflated. Takes no lock. A monitor lasts until the caller's next safepoint, and beyond it
// while it is owned or is some thread's ThreadDetails::monitor.
Monitor* find_monitor(Object* object);
// The common cases of a lock that is Inflated; false in any other. No safepoint. Compiled code calls them with all its
// registers in use.
[[clang::preserve_all]] bool try_enter_inflated(Thread& thread, Object* object);
[[clang::preserve_all]] bool try_exit_inflated(Thread& thread, Object* object);
// The object's monitor, made if need be; a Thin lock's gets Monitor::kThinOwner. No safepoint. So that it is not
// Biased, the object has a hash already, or the caller holds its thin lock.
Monitor& inflate(Object* object);
// Call it before inflating: if the table is crowded, this pauses to deflate and resize.
void make_room_for_monitor(Thread& thread);

// The rest are for use inside a pause.
void deflate_idle_monitors();
void for_each_monitor(FunctionRef<void(Monitor&)> visit);
Thread* owner_of(const Monitor& monitor);  // Null if it is free.

}  // namespace dewar
