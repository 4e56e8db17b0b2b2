// What the runtime asks of the layers that run code, which define these functions. Its other calls upwards are in
// service_hooks.h and probes/steps.h (the services), classes/class_cache.h (the archive) and classes/instrumentation.h
// (agents).
#pragma once

#include <span>

#include "model/class.h"
#include "runtime/frames.h"

namespace dewar {

// The interpreter.

// Runs exactly this method, whose class is linked. The arguments are copied before any safepoint.
Throws<Slot> call_method(Thread& thread, Method* method, std::span<const Slot> arguments);
uint32_t bytecode_index_of(InterpreterFrame& frame);
void visit_references(InterpreterFrame& frame, RootVisitor visit);
// Inside a pause, before dead classes are freed: call sites forget the receiver classes that `is_dead` names.
void forget_dead_receivers(Method& method, FunctionRef<bool(ClassId)> is_dead);

// The compiler.

// Fills in `frame.code` for `frame.anchor`; false if that is where the interpreter called in, so no compiled frame.
bool identify(CompiledFrame& frame);
uintptr_t caller_anchor(const CompiledFrame& frame);
// Innermost first; false if the visitor stopped.
bool visit_methods(const CompiledFrame& frame, FunctionRef<bool(const JavaFrame&)> visit);
void visit_references(const CompiledFrame& frame, RootVisitor visit);
// The owners that a compilation in progress, or code with frames on some stack, depends on.
void visit_owners(const CompiledFrame& frame, FunctionRef<void(Owner&)> visit);
void visit_owners_being_compiled(FunctionRef<void(Owner&)> visit);
// The class has joined the hierarchy (subclass lists, is_overridden, implementor) but cannot have instances yet.
// Called with no Mutex held.
void class_defined(Thread& thread, Class& klass);
// Inside a pause, before dead classes are freed.
void discard_code_of(FunctionRef<bool(const Class&)> is_dead);
// From the handler of SIGSEGV, SIGBUS or SIGFPE. True if compiled code expected the fault and `context` (a
// ucontext_t) now resumes it.
bool handle_compiled_fault(Thread& thread, int signal, void* address, void* context);
// For the crash report: if the pc in `context` is in compiled code, describes it and sets the thread's anchor.
std::string describe_compiled_fault(Thread* thread, void* context);

// The JDK interface.

// Sets `native_index` for a native method that has no builtin, by JNI name.
Throws<void> bind_native_method(Thread& thread, Method& method);
// Runs the JDK's libverify, for a class file too old for stack maps. Raises VerifyError or ClassFormatError.
Throws<void> verify_by_inference(Thread& thread, Class* klass);
// The table for Thread::jni_functions.
const void* jni_function_table();

}  // namespace dewar
