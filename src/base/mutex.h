// Locks for the VM's own data. A thread that may stop at a safepoint never does so while it holds one, so waiting
// for one is short and needs no change of thread state. Both types are valid when zeroed.
#pragma once

#include <cstdint>

#include "base/atomics.h"

#define GUARDED_BY(lock) __attribute__((guarded_by(lock)))
#define REQUIRES(lock) __attribute__((requires_capability(lock)))

namespace dewar {

inline constexpr int64_t kNoTimeout = -1;

// Sleeps while `word` equals `expected`, for at most that long on the monotonic clock. It may wake early for no
// reason. Returns false on a timeout.
bool futex_wait(uint32_t& word, uint32_t expected, int64_t timeout_nanoseconds = kNoTimeout);
void futex_wake(uint32_t& word, int waiters);

// For a forked process, in which the holder of a Mutex no longer exists: it ends rather than wait for ever.
void exit_at_any_held_mutex();

class __attribute__((capability("mutex"))) Mutex {
 public:
  __attribute__((acquire_capability(), no_thread_safety_analysis)) void lock() {
    if (!compare_and_set(state_, kFree, kHeld)) lock_contended();
  }
  __attribute__((release_capability(), no_thread_safety_analysis)) void unlock() {
    if (exchange(state_, kFree) == kContended) futex_wake(state_, 1);
  }

 private:
  static constexpr uint32_t kFree = 0, kHeld = 1, kContended = 2;
  void lock_contended();
  uint32_t state_ = kFree;
};

class __attribute__((scoped_lockable)) Locked {
 public:
  explicit Locked(Mutex& mutex) __attribute__((acquire_capability(mutex))) : mutex_(mutex) { mutex_.lock(); }
  ~Locked() __attribute__((release_capability())) { mutex_.unlock(); }
  Locked(const Locked&) = delete;
  Locked& operator=(const Locked&) = delete;

 private:
  Mutex& mutex_;
};

class Condition {
 public:
  // May wake early for no reason. Returns false on a timeout.
  bool wait(Mutex& mutex, int64_t timeout_nanoseconds = kNoTimeout) REQUIRES(mutex);
  void notify_one();
  void notify_all();

 private:
  uint32_t sequence_ = 0;
};

}  // namespace dewar
