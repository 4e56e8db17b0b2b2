// Leaving compiled frames, for a handler or for the interpreter. Stubs call these, with every register saved.
#pragma once

#include "runtime/threads/thread.h"

namespace dewar::compiler {

struct Continuation {
  uintptr_t stack_pointer;
  uintptr_t address;
};

// The call that returns through `anchor` has thrown Thread::pending_exception.
Continuation unwind(Thread& thread, uintptr_t anchor);
// The frame has asked for it.
Continuation deoptimize(Thread& thread, uintptr_t anchor);
// A call has returned to the frame, and met the trap that invalidation left there.
Continuation deoptimize_invalidated(Thread& thread, uintptr_t anchor);

}  // namespace dewar::compiler
