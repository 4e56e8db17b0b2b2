// A native thread that may touch the heap. It is Running, when it may use raw object pointers and must reach
// safepoints promptly, or Safe (in native code, or waiting), when it must not use them.
//
// Unless it says otherwise, a function that takes a `Thread&` is called Running and may reach a safepoint, where
// objects move. It roots its own pointer arguments; the caller roots whatever it needs afterwards.
#pragma once

#include <span>
#include <string>

#include "gc/heap.h"
#include "runtime/throws.h"

namespace dewar {

struct InterpreterFrame;
struct ThreadDetails;  // runtime/threads

enum class ThreadState : uint32_t { Running, Safe };

struct RootLink {
  Object* object;
  RootLink* previous;
};

// Generated code reads these fields by offset.
struct Thread : Mutator {
  static constexpr uintptr_t kPollRequested = UINTPTR_MAX;
  static constexpr uint32_t kLockStackCapacity = 16;

  // Compiled code runs while its stack pointer is above `native_limit`; an interpreter frame must end below
  // `interpreter_limit`. To stop the thread, they are set to kPollRequested and 0, so one comparison serves as both
  // stack check and safepoint poll. Whoever trips one calls poll(), then compares with the true limit.
  uintptr_t native_limit = 0;
  uintptr_t interpreter_limit = 0;
  uintptr_t true_native_limit = 0;       // Leaves room for native methods, a collection and a StackOverflowError.
  uintptr_t true_interpreter_limit = 0;  // Leaves room for one frame without a method, and its arguments.

  // See runtime/frames.h.
  InterpreterFrame* top_frame = nullptr;
  uintptr_t compiled_anchor = 0;

  Object* pending_exception = nullptr;
  Object* java_thread = nullptr;
  uint32_t id = 0;  // Small, never 0, reused only once nothing names it.
  ThreadState state = ThreadState::Safe;

  // See runtime/threads/monitors.h. Entry 0 stays null, so the top can be read when the stack is empty.
  uint32_t lock_count = 0;
  Object* lock_stack[kLockStackCapacity + 1] = {};

  RootLink* rooted = nullptr;

  // JNI local references are the slots from `local_base` to `local_top`, in a reserved range that never moves.
  // A slot with its low bit set holds no object.
  Object** local_base = nullptr;
  Object** local_top = nullptr;
  Object** local_end = nullptr;
  // A JNIEnv* is the address of this field.
  const void* jni_functions = nullptr;
  uintptr_t jni_state[4] = {};  // The jdk layer's own.

  // Set while C++ touches memory that Java named by address: a SIGBUS there then skips to an InternalError.
  void* memory_fault_recovery = nullptr;

  ThreadDetails* details = nullptr;

  static Thread* current() { return current_thread; }  // Null on a thread that is not attached.

  [[nodiscard]] std::span<Object*> thin_locks() { return {&lock_stack[1], lock_count}; }

  [[nodiscard]] bool poll_requested() const { return load_relaxed(native_limit) == kPollRequested; }
  // A safepoint. Stops here if a pause is wanted.
  void poll() {
    if (poll_requested()) [[unlikely]]
      answer_poll();
  }
  // Also delivers Thread.stop. For the interpreter, which can throw at any poll.
  Throws<void> poll_and_deliver();
  // A stop is waiting, and polls stay requested until it is delivered: compiled code goes back to the interpreter.
  [[nodiscard]] bool has_undelivered_exception() const;

  void become_safe() { store_release(state, ThreadState::Safe); }
  // The exchange orders the store before the load; a pause does the reverse, so one of the two sees the other.
  void become_running() {
    exchange(state, ThreadState::Running);
    poll();
  }

  static constinit thread_local Thread* current_thread;

 private:
  void answer_poll();
};

// The thread is Safe inside this scope.
class SafeRegion {
 public:
  explicit SafeRegion(Thread& thread) : thread_(thread) { thread_.become_safe(); }
  ~SafeRegion() { thread_.become_running(); }
  SafeRegion(const SafeRegion&) = delete;
  SafeRegion& operator=(const SafeRegion&) = delete;

 private:
  Thread& thread_;
};

// A local variable that follows its object when it moves.
template <typename T = Object>
class Rooted {
 public:
  Rooted(Thread& thread, std::type_identity_t<T>* object) : link_{object, thread.rooted}, thread_(thread) {
    thread.rooted = &link_;
  }
  ~Rooted() { thread_.rooted = link_.previous; }
  Rooted(const Rooted&) = delete;
  Rooted& operator=(const Rooted&) = delete;

  Rooted& operator=(T* object) {
    link_.object = object;
    return *this;
  }
  [[nodiscard]] T* get() const { return static_cast<T*>(link_.object); }
  operator T*() const { return get(); }
  T* operator->() const { return get(); }

 private:
  RootLink link_;
  Thread& thread_;
};

}  // namespace dewar
