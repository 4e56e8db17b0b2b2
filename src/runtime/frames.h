// A thread's Java frames, and the one walker over them.
//
// Interpreter frames lie on a stack of their own, which grows upwards; compiled frames lie on the native stack.
// Only an interpreter frame ever calls into a run of compiled frames, and every entry to the interpreter first pushes
// an *entry frame* (no method), which saves Thread::compiled_anchor and clears it. So, newest first, a stack is:
//   the compiled frames from `compiled_anchor`, if it is set; the interpreter frames from `top_frame` down to an entry
//   frame; the compiled frames from that frame's saved anchor; and so on.
// Compiled code sets the anchor before it calls anything that may walk the stack; the interpreter clears it when the
// compiled code returns. A thread starts with one entry frame at the base of its interpreter stack, with no caller.
#pragma once

#include "model/known.h"
#include "model/members.h"
#include "model/slot.h"
#include "runtime/threads/thread.h"

namespace dewar {

// Followed by the registers. It holds no pointer into either stack but the anchor, so frames can be moved.
struct InterpreterFrame {
  Near<Method> method;
  Near<Site> sites;
  uint32_t caller_distance;  // In bytes; 0 at the base.
  uint32_t is_replaced;      // Its loop went on in compiled code, whose frame stands for it.
  // Like a return address: past the start of the instruction being run, and at most its end.
  const uint16_t* pc;

  Slot* registers() { return reinterpret_cast<Slot*>(this + 1); }
  InterpreterFrame* caller() { return pointer_to<InterpreterFrame>(address_of(this) - caller_distance); }
  // An entry frame has two registers: the result, and this.
  uintptr_t& saved_anchor() { return registers()[1].bits; }
};
inline constexpr size_t kEntryFrameSize = sizeof(InterpreterFrame) + (2 * sizeof(Slot));

// One frame on the native stack, which may stand for several inlined methods.
struct CompiledFrame {
  uintptr_t anchor;  // Its meaning is the compiler's.
  CompiledCode* code;
};

// One method activation, as Java sees it. A native method has one like any other, unless it is a leaf.
struct JavaFrame {
  Method* method;
  uint32_t bytecode_index;
  bool is_compiled;
};

// Newest first; a visitor returns false to stop. The thread is the caller's own, or Safe inside a pause. No safepoints.
void walk_frames(Thread& thread, FunctionRef<bool(InterpreterFrame&)> interpreted,
                 FunctionRef<bool(CompiledFrame&)> compiled);
void walk_java_frames(Thread& thread, FunctionRef<bool(const JavaFrame&)> visit);
void visit_frame_references(Thread& thread, RootVisitor visit);

// It only passes a call on, so its caller is the one responsible. Other hidden frames do count: method handles bind a
// caller-sensitive method to its caller by calling it from a hidden class.
bool forwards_call(const Method& method);
// False while the base is not loaded.
bool extends(Class* klass, KnownClass base);

}  // namespace dewar
