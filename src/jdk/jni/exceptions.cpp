// Throwing, examining and clearing the pending exception from native code.
#include "runtime/objects/exceptions.h"

#include "base/process_hooks.h"
#include "base/system.h"
#include "gc/access.h"
#include "jdk/jni/functions.h"
#include "runtime/calls.h"
#include "runtime/objects/strings.h"

namespace dewar {

void entry::EarlierException::set_aside() {
  link_ = {take_exception(thread_), thread_.rooted};
  thread_.rooted = &link_;
}

void entry::EarlierException::restore() {
  thread_.rooted = link_.previous;
  if (thread_.pending_exception == nullptr) thread_.pending_exception = link_.object;
}

namespace jni {
namespace {

jint throw_object(JNIEnv* env, jthrowable throwable) {
  return in_vm(env, [&](Thread& thread) {
    if (!is_instance(object_of(throwable), known(KnownClass::Throwable))) return JNI_ERR;
    thread.pending_exception = object_of(throwable);
    return JNI_OK;
  });
}

jint throw_new(JNIEnv* env, jclass type, const char* message) {
  in_vm(env, [&](Thread& thread) { static_cast<void>(raise(thread, class_of(type), message)); });
  return JNI_OK;
}

jthrowable exception_occurred(JNIEnv* env) {
  Thread& thread = thread_of(env);
  if (load_relaxed(thread.pending_exception) == nullptr) return nullptr;
  const RunningRegion running(thread);
  return static_cast<jthrowable>(new_local(thread, thread.pending_exception));
}

void exception_clear(JNIEnv* env) {
  const RunningRegion running(thread_of(env));
  thread_of(env).pending_exception = nullptr;
}

void exception_describe(JNIEnv* env) {
  Thread& thread = thread_of(env);
  const RunningRegion running(thread);
  if (thread.pending_exception == nullptr) return;
  if (!is_pending(thread, KnownClass::ThreadDeath)) {
    write_error(
        format("Exception in thread \"{}\" ", text_of(get_reference(thread.java_thread, KnownField::Thread_name))));
    Method* print = known(KnownClass::Throwable)->find_method("printStackTrace", "()V");
    if (!call_virtual(thread, print, {take_exception(thread)}).ok()) {
      write_error(format(". Uncaught exception of type {}.\n", external_name(*thread.pending_exception->klass())));
    }
  }
  thread.pending_exception = nullptr;
}

void fatal_error(JNIEnv* env, const char* message) {
  const RunningRegion running(thread_of(env));
  write_output(format("FATAL ERROR in native method: {}\n", message != nullptr ? message : ""));
  run_abort_hook();
  fatal("native code called FatalError");
}

}  // namespace

void add_exception_functions(Table& table) {
  table.Throw = throw_object;
  table.ThrowNew = throw_new;
  table.ExceptionOccurred = exception_occurred;
  table.ExceptionClear = exception_clear;
  table.ExceptionDescribe = exception_describe;
  table.FatalError = fatal_error;
  // A collection may move the exception meanwhile, but cannot make it null.
  table.ExceptionCheck = [](JNIEnv* env) -> jboolean {
    return load_relaxed(thread_of(env).pending_exception) != nullptr;
  };
}

}  // namespace jni
}  // namespace dewar
