// Between interpreted and compiled code. See runtime/frames.h for how their frames alternate.
#pragma once

#include "interpreter/register_code.h"
#include "runtime/frames.h"

namespace dewar {

// What the interpreter asks of the compiler, which defines these.

// Calls `method->entry`. A throw is left in Thread::pending_exception. At least eight slots can be read from
// `arguments`, and they are not roots: the callee takes them before any safepoint. No register is preserved but the
// frame and stack pointers.
using CompiledCall = Slot(__attribute__((preserve_none)) *)(Thread& thread, Method* method, const Slot* arguments);
extern CompiledCall call_compiled;

// The countdown of a method without compiled code is at zero: on its first call, just after translation, or because it
// is hot. The compiler sets the countdown anew, or leaves it at zero and sets `compiled`. It later sets it to zero to
// install code. Called with the method's frame on top, before its first instruction, so it may wait for the code.
// This and loop_needs_attention() may run Java code, and leave an exception pending.
void method_needs_attention(Thread& thread, Method& method, bool is_first_call);

// The top frame has taken kLoopSampleInterval more backward branches (or, as the count is the thread's, it took the
// last of them) and stands before the instruction at `pc`. Returns code to go on in, or 0. May wait.
inline constexpr int32_t kLoopSampleInterval = 251;
uintptr_t loop_needs_attention(Thread& thread, Method& method, uint32_t pc);
// Runs that code to the method's end. It reads its live registers from `frame`, which stays as the top interpreter
// frame, marked `is_replaced`. If the code deoptimises, it calls rebuild_frames() and returns here at once.
Slot run_replacement(Thread& thread, uintptr_t code, InterpreterFrame& frame);

// What the interpreter offers.

// The slow half of a call from compiled code: `compiled_anchor` is set, and the method has no compiled code, or that
// code tripped its stack check on entry. Polls or raises StackOverflowError if need be, then runs it.
// A throw is left in Thread::pending_exception. The arguments are copied before any safepoint.
Slot interpret_for_compiled(Thread& thread, Method* method, const Slot* arguments);

// One method's share of a compiled frame that is being left.
struct FrameState {
  Method* method;
  // The innermost frame is about to run the instruction at `pc`, unless the reason says otherwise. The outer ones are
  // inside the call there.
  uint32_t pc;
  const Slot* registers;  // All `register_count` of them; dead ones are zero.
};

enum class Resumption : uint8_t {
  Retry,     // Run the instruction at `pc`.
  Complete,  // It has finished, with `result`: go on after it.
  Rethrow,   // It has thrown Thread::pending_exception.
};

// Pushes interpreter frames, outermost first, in place of a compiled frame. No safepoint. `compiled_anchor` names the
// caller of that frame. With `into_replaced`, the outermost state goes into the replaced top frame, and the compiled
// code then returns from run_replacement(). Otherwise it calls resume_rebuilt_frames() and returns that result to its
// own caller. There is always room: the interpreter's stack has a reserve beyond its limit.
void rebuild_frames(Thread& thread, std::span<const FrameState> frames, Resumption resumption, Slot result,
                    bool into_replaced);
Slot resume_rebuilt_frames(Thread& thread);

// The pc of the handler in this method for the pending exception, thrown at `pc`; or -1. Resolving a catch type may
// reach a safepoint, and may replace the exception with a linkage error.
int64_t find_handler(Thread& thread, Method& method, uint32_t pc);

}  // namespace dewar
