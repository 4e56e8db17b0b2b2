// Crossing from the JDK's native code into the VM, for JNI functions and JVM_* entry points alike.
#pragma once

#include <jni.h>

#include "model/class.h"
#include "model/known.h"
#include "runtime/handles.h"

#define JVM_EXPORT extern "C" [[gnu::visibility("default")]]

namespace dewar {

inline Thread& thread_of(JNIEnv* env) { return *pointer_to<Thread>(address_of(env) - offsetof(Thread, jni_functions)); }
inline JNIEnv* env_of(Thread& thread) { return reinterpret_cast<JNIEnv*>(&thread.jni_functions); }

inline Object* object_of(jobject handle) { return object_of_handle(address_of(handle)); }
inline Array* array_of(jobject handle) { return as_array(object_of(handle)); }
inline Class* class_of(jobject mirror) { return class_of_mirror(object_of(mirror)); }
// Null gives null. No safepoint. It is in jni/references.cpp.
jobject new_local(Thread& thread, Object* object);

// Surrounds a call into native code: the local references made in this scope end with it. Begins and ends Running.
class LocalFrame {
 public:
  explicit LocalFrame(Thread& thread) : thread_(thread), top_(thread.local_top), outer_(jni_state_of(thread)) {
    jni_state_of(thread) = {.frame_base = top_};
  }
  ~LocalFrame() {
    thread_.local_top = top_;
    jni_state_of(thread_) = outer_;
  }
  LocalFrame(const LocalFrame&) = delete;
  LocalFrame& operator=(const LocalFrame&) = delete;

 private:
  Thread& thread_;
  Object** top_;
  JniState outer_;
};

// The thread is Running inside this scope. One that already is, in a critical section, passes no safepoint here.
class RunningRegion {
 public:
  explicit RunningRegion(Thread& thread) : thread_(thread), was_safe_(load_relaxed(thread.state) == ThreadState::Safe) {
    if (was_safe_) thread_.become_running();
  }
  ~RunningRegion() {
    if (was_safe_) thread_.become_safe();
  }
  RunningRegion(const RunningRegion&) = delete;
  RunningRegion& operator=(const RunningRegion&) = delete;

 private:
  Thread& thread_;
  bool was_safe_;
};

namespace entry {

// Native code may call in with an exception pending, but the runtime expects none. The exception waits here, and is
// pending again afterwards unless a newer one has replaced it.
class EarlierException {
 public:
  explicit EarlierException(Thread& thread) : thread_(thread) {
    if (thread.pending_exception != nullptr) [[unlikely]]
      set_aside();
  }
  ~EarlierException() {
    if (link_.object != nullptr) [[unlikely]]
      restore();
  }
  EarlierException(const EarlierException&) = delete;
  EarlierException& operator=(const EarlierException&) = delete;

 private:
  // These are in jni/exceptions.cpp.
  void set_aside();
  void restore();
  Thread& thread_;
  RootLink link_{};
};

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
  Thread& thread = thread_of(env);
  const RunningRegion running(thread);
  const entry::EarlierException earlier(thread);
  if constexpr (std::is_void_v<decltype(body(thread))>) {
    body(thread);
  } else {
    return entry::to_native(thread, body(thread));
  }
}

}  // namespace dewar
