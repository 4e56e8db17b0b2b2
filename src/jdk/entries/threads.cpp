// The natives of java.lang.Thread, and the builtins for threads and monitors.
#include "runtime/threads/threads.h"

#include "gc/access.h"
#include "jdk/builtin.h"
#include "jdk/entry.h"
#include "runtime/classes/loaders.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/backtrace.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/strings.h"
#include "runtime/threads/java_threads.h"
#include "runtime/threads/monitors.h"
#include "runtime/threads/native_threads.h"
#include "runtime/threads/parking.h"
#include "runtime/threads/snapshot.h"

namespace dewar {
namespace {

Object* current_java_thread(Thread& thread) { return thread.java_thread; }

Throws<bool> holds_lock(Thread& thread, Object* object) {
  if (object == nullptr) return raise(thread, KnownClass::NullPointerException);
  return holds_monitor(thread, object);
}

void interrupt_thread(Thread& /*thread*/, Object* java_thread) { interrupt(java_thread); }

// A thread that is not alive gets null.
Throws<Array*> stack_traces_of(Thread& thread, Array* unrooted) {
  if (unrooted == nullptr) return raise(thread, KnownClass::NullPointerException);
  const Rooted<Array> threads(thread, unrooted);
  std::vector<ThreadSnapshot> snapshots(threads->length);
  run_in_pause(thread, [&] {
    for (size_t index = 0; index < snapshots.size(); ++index) {
      Object* java_thread = get_element(threads, index);
      Thread* target = java_thread != nullptr ? thread_of_java_thread(java_thread) : nullptr;
      if (target != nullptr) snapshots[index] = take_snapshot(*target);
    }
  });
  Class* trace_class = TRY(array_class_of(thread, TRY(require(thread, KnownClass::StackTraceElement))));
  const Rooted<Array> traces(thread, TRY(new_array_of(thread, trace_class, threads->length)));
  for (size_t index = 0; index < snapshots.size(); ++index) {
    if (snapshots[index].java_thread.get() == nullptr) continue;
    Array* trace = TRY(new_stack_trace(thread, snapshots[index].frames));
    set_element(traces, index, trace);
  }
  return traces.get();
}

constexpr Builtin kBuiltins[] = {
    {"java/lang/Object", "wait", "(J)V", builtin<&wait_on>},
    {"java/lang/Object", "notify", "()V", builtin<&notify_one>},
    {"java/lang/Object", "notifyAll", "()V", builtin<&notify_all>},
    {"java/lang/Thread", "currentThread", "()Ljava/lang/Thread;", leaf<&current_java_thread, Writes::Nothing>},
    {"java/lang/Thread", "holdsLock", "(Ljava/lang/Object;)Z", builtin<&holds_lock>},
    {"java/lang/Thread", "interrupt0", "()V", leaf<&interrupt_thread>},
    {"java/lang/Thread", "sleep", "(J)V", builtin<&sleep_for>},
    {"java/lang/Thread", "yield", "()V", builtin<&yield_processor>},
};

}  // namespace

void register_thread_builtins() { register_builtins(kBuiltins); }

JVM_EXPORT void JVM_StartThread(JNIEnv* env, jobject java_thread) {
  in_vm(env, [&](Thread& thread) { return start_java_thread(thread, object_of(java_thread)); });
}

JVM_EXPORT void JVM_StopThread(JNIEnv* env, jobject java_thread, jobject throwable) {
  in_vm(env, [&](Thread& thread) { return stop_java_thread(thread, object_of(java_thread), object_of(throwable)); });
}

JVM_EXPORT void JVM_SuspendThread(JNIEnv* env, jobject java_thread) {
  in_vm(env, [&](Thread& thread) { suspend_java_thread(thread, object_of(java_thread)); });
}

JVM_EXPORT void JVM_ResumeThread(JNIEnv* env, jobject java_thread) {
  in_vm(env, [&](Thread& thread) { resume_java_thread(thread, object_of(java_thread)); });
}

// Imported by the earlier updates of JDK 17.
JVM_EXPORT jboolean JVM_IsThreadAlive(JNIEnv* env, jobject java_thread) {
  return in_vm(env, [&](Thread&) -> jboolean { return thread_of_java_thread(object_of(java_thread)) != nullptr; });
}

// The kernel is not told: under Linux's default policy an unprivileged thread could never raise its priority again.
JVM_EXPORT void JVM_SetThreadPriority(JNIEnv* env, jobject java_thread, jint priority) {
  in_vm(env, [&](Thread&) { field_of<int32_t>(object_of(java_thread), KnownField::Thread_priority) = priority; });
}

JVM_EXPORT void JVM_Yield(JNIEnv* env, jclass /*thread_class*/) { in_vm(env, yield_processor); }

JVM_EXPORT void JVM_Sleep(JNIEnv* env, jclass /*thread_class*/, jlong milliseconds) {
  in_vm(env, [&](Thread& thread) { return sleep_for(thread, milliseconds); });
}

JVM_EXPORT jobject JVM_CurrentThread(JNIEnv* env, jclass /*thread_class*/) { return in_vm(env, current_java_thread); }

JVM_EXPORT void JVM_Interrupt(JNIEnv* env, jobject java_thread) {
  in_vm(env, [&](Thread&) { interrupt(object_of(java_thread)); });
}

JVM_EXPORT jboolean JVM_HoldsLock(JNIEnv* env, jclass /*thread_class*/, jobject object) {
  return in_vm(env, [&](Thread& thread) -> Throws<jboolean> { return holds_lock(thread, object_of(object)); });
}

JVM_EXPORT jobject JVM_GetAllThreads(JNIEnv* env, jclass /*thread_class*/) { return in_vm(env, all_java_threads); }

JVM_EXPORT jobject JVM_DumpThreads(JNIEnv* env, jclass /*thread_class*/, jobjectArray threads) {
  return in_vm(env, [&](Thread& thread) { return stack_traces_of(thread, array_of(threads)); });
}

// A thread renames only itself, and only if it is ours: an attached thread's name is its host program's business.
JVM_EXPORT void JVM_SetNativeThreadName(JNIEnv* env, jobject java_thread, jstring name) {
  in_vm(env, [&](Thread& thread) {
    if (object_of(java_thread) == thread.java_thread && thread.details->body != nullptr) {
      set_native_thread_name(text_of(object_of(name)));
    }
  });
}

}  // namespace dewar
