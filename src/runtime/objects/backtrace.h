// Stack traces. A backtrace is a compact heap object that keeps its methods' classes alive.
#pragma once

#include <span>
#include <string>

#include "runtime/frames.h"

namespace dewar {

// Throwable.fillInStackTrace(). If memory is short the trace is left empty; nothing is raised.
void fill_in_stack_trace(Thread& thread, Object* throwable);
// Gives a throwable room for a short trace, which fill_reserved_backtrace later writes with no safepoint.
Throws<void> reserve_backtrace(Thread& thread, Object* throwable);
void fill_reserved_backtrace(Thread& thread, Object* throwable);
size_t backtrace_depth(Object* throwable);
JavaFrame backtrace_frame(Object* throwable, size_t index);
// Whether the frame that threw was left out of the trace.
bool backtrace_top_is_hidden(Object* throwable);

// Method-handle plumbing and hidden classes, which traces and caller checks pass over.
bool is_hidden_frame(const Method& method);
std::optional<std::string_view> source_file_of(const Class& klass);
// Class.getName(): interned, and remembered in the mirror.
Throws<Object*> class_name_string(Thread& thread, Class* klass);
Throws<void> fill_stack_trace_element(Thread& thread, Object* element, const JavaFrame& frame);
// A StackTraceElement[] of exactly these frames. Their classes need only be alive at the call.
Throws<Array*> new_stack_trace(Thread& thread, std::span<const JavaFrame> frames);
// "java.lang.Thread.run(java.base@17/Thread.java:840)", for dumps. Allocates no object.
std::string describe_frame(const JavaFrame& frame);

}  // namespace dewar
