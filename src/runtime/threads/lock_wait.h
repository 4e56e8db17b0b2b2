// Whether a thread that finds a lock taken should spin for it.
//
// Spinning pays while the thread has work to do between its turns at the lock. If it has next to none, the lock is
// saturated: one thread alone would get through more than two that pass its cache line to and fro, so it should sleep.
#pragma once

#include "runtime/threads/event.h"

namespace dewar {

// Lasts for one wait of the current thread.
class LockWait {
 public:
  LockWait() {
    hasty_waits = deadline_after(0) - last_end < kHaste ? hasty_waits + 1 : 0;
    if (hasty_waits >= kWaitsToSaturation) spin_ = Spin::Never;
  }
  ~LockWait() { last_end = deadline_after(0); }
  LockWait(const LockWait&) = delete;
  LockWait& operator=(const LockWait&) = delete;

  [[nodiscard]] Spin spin() const { return spin_; }

 private:
  static constexpr int64_t kHaste = 3'000;  // Nanoseconds from the end of one wait to the next.
  static constexpr uint64_t kWaitsToSaturation = 2;

  static inline constinit thread_local int64_t last_end = 0;
  static inline constinit thread_local uint64_t hasty_waits = 0;  // In a row.

  Spin spin_ = Spin::IfItPays;
};

}  // namespace dewar
