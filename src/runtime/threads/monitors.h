// Object locks. Frames record nothing about them, so deoptimisation and stack replacement need not either.
//
// Thin: the header's state is Thin and the owner has the object on its lock stack (entries 1 to `lock_count`), once
// for each level of recursion, and those entries are adjacent. Only the owner reads or writes its lock stack outside
// a pause. Inflated: a side table holds the monitor. A contender may change Thin to Inflated at any time; the owner
// finds out when its own compare-and-set fails, and claims the monitor. Biased: see biases.h.
//
// Compiled code has the same two fast paths as the functions below, and calls the slow ones for all else. Only the slow
// entry grants a bias; taking a thin lock without asking for one is always right.
#pragma once

#include "base/options.h"
#include "runtime/threads/thread.h"

namespace dewar {

// The common cases of a lock that is Inflated; false in any other. No safepoint. Compiled code calls them with all its
// registers in use.
[[clang::preserve_all]] bool try_enter_inflated(Thread& thread, Object* object);
[[clang::preserve_all]] bool try_exit_inflated(Thread& thread, Object* object);

// After the thin and the inflated fast paths have both failed. Never throws.
void enter_monitor_slowly(Thread& thread, Object* object);
// False if the thread is not the owner. Reaches no safepoint.
bool exit_monitor_slowly(Thread& thread, Object* object);

inline void enter_monitor(Thread& thread, Object* object) {
  const uint32_t count = thread.lock_count;
  const uint32_t unlocked = load_relaxed(object->status) & ~Object::kLockMask;
  if (count < Thread::kLockStackCapacity &&
      (thread.lock_stack[count] == object ||
       (!options.UseBiasedLocking &&
        compare_and_set(object->status, unlocked, unlocked | static_cast<uint32_t>(LockState::Thin))))) [[likely]] {
    thread.lock_stack[count + 1] = object;
    thread.lock_count = count + 1;
    return;
  }
  if (!try_enter_inflated(thread, object)) enter_monitor_slowly(thread, object);
}

[[nodiscard]] inline bool exit_monitor(Thread& thread, Object* object) {
  const uint32_t count = thread.lock_count;
  const uint32_t unlocked = load_relaxed(object->status) & ~Object::kLockMask;
  if (thread.lock_stack[count] == object &&
      (thread.lock_stack[count - 1] == object ||
       compare_and_set(object->status, unlocked | static_cast<uint32_t>(LockState::Thin), unlocked))) [[likely]] {
    thread.lock_count = count - 1;
    return true;
  }
  return exit_monitor_slowly(thread, object);
}

bool holds_monitor(Thread& thread, Object* object);
// For a thread that is ending: JNI and unbalanced bytecode can leave locks held.
void release_all_monitors(Thread& thread);
// Inside a pause: each object that the thread has locked, once.
void for_each_locked_object(Thread& thread, FunctionRef<void(Object*)> visit);

// Object.wait(), notify() and notifyAll().
Throws<void> wait_on(Thread& thread, Object* object, int64_t milliseconds);
Throws<void> notify_one(Thread& thread, Object* object);
Throws<void> notify_all(Thread& thread, Object* object);

// Positive. Compiled code may use Object::hash itself, if one load of the header shows it neither 0 nor Biased.
int32_t identity_hash(Thread& thread, Object* object);

// Holds an object's lock for a scope.
class Synchronized {
 public:
  Synchronized(Thread& thread, Object* object) : thread_(thread), object_(thread, object) {
    enter_monitor(thread, object);
  }
  ~Synchronized() { static_cast<void>(exit_monitor(thread_, object_)); }
  Synchronized(const Synchronized&) = delete;
  Synchronized& operator=(const Synchronized&) = delete;

 private:
  Thread& thread_;
  Rooted<> object_;
};

}  // namespace dewar
