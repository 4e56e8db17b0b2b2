// The stack beyond a thread's limits that @ReservedStackAccess methods may use, so that an overflow cannot leave a
// java.util.concurrent lock half taken or half released.
#pragma once

#include "runtime/threads/thread.h"

namespace dewar {

// For an interpreter frame that would end at `end`, beyond the limit.
bool may_use_reserved_frames(Thread& thread, uintptr_t end);
// Runs `call` with a lower native limit, if the thread may have one, and says whether it did.
bool try_with_reserved_native_stack(Thread& thread, FunctionRef<void()> call);

// Whether there is too little stack to begin what an overflow would spoil for good. Never in a critical section.
bool is_short_of_stack(Thread& thread);

}  // namespace dewar
