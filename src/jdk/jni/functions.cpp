// Assembles the JNI function table, and has the few functions that belong to no family.
#include "jdk/jni/functions.h"

#include <algorithm>
#include <cstdlib>

#include "jdk/boot/invocation.h"
#include "runtime/objects/exceptions.h"
#include "runtime/races/edges.h"
#include "runtime/threads/monitors.h"
#include "runtime/upcalls.h"

namespace dewar {
namespace jni {
namespace {

jint monitor_enter(JNIEnv* env, jobject object) {
  return in_vm(env, [&](Thread& thread) {
    if (object_of(object) == nullptr) {
      static_cast<void>(raise(thread, KnownClass::NullPointerException));
      return JNI_ERR;
    }
    enter_monitor(thread, object_of(object));
    if (is_probing) races::monitor_was_entered(thread, object_of(object));
    return JNI_OK;
  });
}

jint monitor_exit(JNIEnv* env, jobject object) {
  return in_vm(env, [&](Thread& thread) {
    if (object_of(object) == nullptr) {
      static_cast<void>(raise(thread, KnownClass::NullPointerException));
      return JNI_ERR;
    }
    if (is_probing) races::monitor_will_be_left(thread, object_of(object));
    if (exit_monitor(thread, object_of(object))) return JNI_OK;
    static_cast<void>(raise(thread, KnownClass::IllegalMonitorStateException, "current thread is not owner"));
    return JNI_ERR;
  });
}

Table make_table() {
  Table table{};
  table.GetVersion = [](JNIEnv*) -> jint { return JNI_VERSION_10; };
  table.GetJavaVM = [](JNIEnv*, JavaVM** vm) -> jint {
    *vm = java_vm();
    return JNI_OK;
  };
  table.MonitorEnter = monitor_enter;
  table.MonitorExit = monitor_exit;
  add_reference_functions(table);
  add_class_functions(table);
  add_exception_functions(table);
  add_call_functions(table);
  add_field_functions(table);
  add_string_functions(table);
  add_array_functions(table);
  add_buffer_functions(table);
  add_binding_functions(table);
  return table;
}

}  // namespace

bool is_supported_version(jint version) {
  static constexpr jint kVersions[] = {JNI_VERSION_1_1, JNI_VERSION_1_2, JNI_VERSION_1_4, JNI_VERSION_1_6,
                                       JNI_VERSION_1_8, JNI_VERSION_9,   JNI_VERSION_10};
  return std::ranges::count(kVersions, version) != 0;
}

Throws<void*> allocate_copy(Thread& thread, size_t bytes, jboolean* is_copy) {
  void* copy = std::malloc(std::max<size_t>(bytes, 1));
  if (copy == nullptr) return raise(thread, KnownClass::OutOfMemoryError, "C heap space");
  if (is_copy != nullptr) *is_copy = JNI_TRUE;
  return copy;
}

}  // namespace jni

const void* jni_function_table() {
  static const jni::Table table = jni::make_table();
  return &table;
}

}  // namespace dewar
