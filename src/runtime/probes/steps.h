// What probes tell the trace. The services define the functions. See docs/trace.md.
#pragma once

#include "runtime/frames.h"
#include "runtime/probes/library_rules.h"

namespace dewar::trace {

// Until the recording has ended, for good.
inline constinit bool is_recording = false;

// Whether the method is to have a step before each bytecode; or, if it is native, one before its body.
bool is_stepped(const Method& method);

// The frame is the thread's newest, and its pc is saved. A safepoint.
void take_step(Thread& thread, InterpreterFrame& frame, Probe& step);
// An access or a lock of a stepped method. No safepoint.
void note_action(Thread& thread, const Probe& probe, Object* object, int64_t offset);
// Has the source launcher compile with the names of locals.
Throws<void> ask_for_local_names(Thread& thread, Object* compiler_options);

}  // namespace dewar::trace
