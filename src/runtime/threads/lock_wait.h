// Whether a thread that finds a lock taken should spin for it.
//
// Spinning pays while the thread has work to do between its turns at the lock. If it has next to none, the lock is
// saturated: one thread alone would get through more than two that pass its cache line to and fro, so it should sleep.
// Every failed attempt counts as a wait, since two threads that take a lock in turns seldom fail twice in a row.
#pragma once

#include <algorithm>

#include "runtime/threads/details.h"

namespace dewar {

// Lasts for one wait of the current thread.
class LockWait {
 public:
  LockWait() { haste = std::clamp(haste + (deadline_after(0) - last_end < kHastyGap ? 1 : -1), 0, 2 * kSaturation); }
  ~LockWait() { last_end = deadline_after(0); }
  LockWait(const LockWait&) = delete;
  LockWait& operator=(const LockWait&) = delete;

  [[nodiscard]] Spin spin() const { return is_saturated() ? Spin::Never : Spin::IfItPays; }

  // Leaves a saturated lock alone for a while, where its owner need not stop to wake this thread.
  void back_off(Thread& thread, int64_t deadline = kNoDeadline) const {
    if (is_saturated()) await(thread, thread.details->wakeup, std::min(deadline, deadline_after(kNap)), Spin::Never);
  }

 private:
  static constexpr int64_t kHastyGap = 5'000;  // Nanoseconds from the end of one wait to the next.
  static constexpr int64_t kNap = 50'000;
  static constexpr int kSaturation = 4;

  static bool is_saturated() { return haste >= kSaturation; }

  static inline constinit thread_local int64_t last_end = 0;
  static inline constinit thread_local int haste = 0;  // Recent hasty waits, less the others.
};

}  // namespace dewar
