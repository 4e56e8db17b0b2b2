// Crossing from the JDK's native code into the VM, for JNI functions and JVM_* entry points alike.
#pragma once

#include <jni.h>

#include "model/class.h"
#include "model/known.h"
#include "runtime/threads/thread.h"

#define JVM_EXPORT extern "C" [[gnu::visibility("default")]]

namespace dewar {

inline Thread& thread_of(JNIEnv* env) { return *pointer_to<Thread>(address_of(env) - offsetof(Thread, jni_functions)); }
inline JNIEnv* env_of(Thread& thread) { return reinterpret_cast<JNIEnv*>(&thread.jni_functions); }

// A jobject is the address of a slot that holds the object; its low two bits tell local, global and weak apart.
inline Object* object_of(jobject handle) {
  return handle != nullptr ? *pointer_to<Object*>(address_of(handle) & ~uintptr_t{3}) : nullptr;
}
inline Array* array_of(jobject handle) { return as_array(object_of(handle)); }
inline Class* class_of(jobject mirror) { return class_of_mirror(object_of(mirror)); }
// Null gives null. No safepoint.
jobject new_local(Thread& thread, Object* object);

namespace entry {

template <typename T>
auto to_native(Thread& thread, T value) {
  if constexpr (std::is_convertible_v<T, Object*>) {
    return new_local(thread, value);
  } else if constexpr (std::is_same_v<T, Class*>) {
    return new_local(thread, value != nullptr ? value->mirror.object : nullptr);
  } else {
    return value;
  }
}
template <typename T>
auto to_native(Thread& thread, Throws<T> result) {
  if constexpr (!std::is_void_v<T>) return to_native(thread, result.value_or(T{}));
}

}  // namespace entry

// Runs `body(thread)` in the Running state. An Object*, Array* or Class* that it returns becomes a local reference;
// if it returns a Throws that threw, the result is zero and the exception stays pending.
template <typename Body>
auto in_vm(JNIEnv* env, const Body& body) {
  struct Running {
    Thread& thread;
    ~Running() { thread.become_safe(); }
  };
  const Running running{thread_of(env)};
  running.thread.become_running();
  if constexpr (std::is_void_v<decltype(body(running.thread))>) {
    body(running.thread);
  } else {
    return entry::to_native(running.thread, body(running.thread));
  }
}

}  // namespace dewar
