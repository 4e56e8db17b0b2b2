// Object's wait set, and the raw locks that the JDK's native libraries borrow from the VM.
#include "runtime/threads/monitors.h"

#include "jdk/entry.h"

namespace dewar {

JVM_EXPORT void JVM_MonitorWait(JNIEnv* env, jobject object, jlong milliseconds) {
  in_vm(env, [&](Thread& thread) { return wait_on(thread, object_of(object), milliseconds); });
}

JVM_EXPORT void JVM_MonitorNotify(JNIEnv* env, jobject object) {
  in_vm(env, [&](Thread& thread) { return notify_one(thread, object_of(object)); });
}

JVM_EXPORT void JVM_MonitorNotifyAll(JNIEnv* env, jobject object) {
  in_vm(env, [&](Thread& thread) { return notify_all(thread, object_of(object)); });
}

JVM_EXPORT void* JVM_RawMonitorCreate() { return new Mutex; }

JVM_EXPORT void JVM_RawMonitorDestroy(void* monitor) { delete static_cast<Mutex*>(monitor); }

JVM_EXPORT __attribute__((no_thread_safety_analysis)) jint JVM_RawMonitorEnter(void* monitor) {
  static_cast<Mutex*>(monitor)->lock();
  return 0;
}

JVM_EXPORT __attribute__((no_thread_safety_analysis)) void JVM_RawMonitorExit(void* monitor) {
  static_cast<Mutex*>(monitor)->unlock();
}

}  // namespace dewar
