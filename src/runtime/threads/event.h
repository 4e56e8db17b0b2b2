// What a thread sleeps on, and how long it spins first.
#pragma once

#include <cstdint>

#include "base/mutex.h"
#include "base/system.h"

namespace dewar {

// Deadlines are on the monotonic clock.
inline constexpr int64_t kNoDeadline = INT64_MAX;
// Both saturate at kNoDeadline.
int64_t deadline_after(int64_t nanoseconds);
int64_t deadline_after_milliseconds(int64_t milliseconds);

// False on one processor, where whoever is waited for cannot run meanwhile.
bool spinning_pays();

// Spins until `done()` holds or the time is up, and says which.
template <typename Done>
bool spin_until(int64_t nanoseconds, const Done& done) {
  if (done()) return true;
  if (nanoseconds <= 0 || !spinning_pays()) return false;
  const int64_t deadline = deadline_after(nanoseconds);
  do {
    for (int turn = 0; turn < 8; ++turn) {
      relax_processor();
      if (done()) return true;
    }
  } while (monotonic_nanoseconds() < deadline);
  return false;
}

enum class Spin : uint8_t { IfItPays, Never };

// A semaphore that holds at most one signal. Any thread signals it; only its owner takes.
class Event {
 public:
  void signal() {
    if (exchange(state_, kSignalled) == kSleeping) futex_wake(state_, 1);
  }
  bool try_take() { return load_relaxed(state_) == kSignalled && exchange(state_, kEmpty) == kSignalled; }
  // False if the deadline came first.
  bool take(int64_t deadline, Spin first = Spin::IfItPays);

 private:
  static constexpr uint32_t kEmpty = 0, kSignalled = 1, kSleeping = 2;
  bool sleep(int64_t deadline);

  uint32_t state_ = kEmpty;
  uint32_t waits_ = 0;
  int64_t spin_nanoseconds_ = 0;
};

}  // namespace dewar
