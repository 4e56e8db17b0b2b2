// Sleeping on an event, after a spin whose length follows how soon recent signals came.
#include "runtime/threads/event.h"

#include <algorithm>

#include "base/system.h"

namespace dewar {
namespace {

// About what a sleep and a wake-up cost together, so a spin that fails at most doubles the price of a wait.
constexpr int64_t kLongestSpin = 20'000;
// Two threads that hand work to and fro, and both sleep, each see only long waits. A full spin now and then lets them
// find out that spinning would serve.
constexpr uint32_t kWaitsPerTrial = 32;

}  // namespace

int64_t deadline_after(int64_t nanoseconds) {
  const int64_t now = monotonic_nanoseconds();
  return nanoseconds < kNoDeadline - now ? now + nanoseconds : kNoDeadline;
}

int64_t deadline_after_milliseconds(int64_t milliseconds) {
  constexpr int64_t kScale = 1'000'000;
  return milliseconds < kNoDeadline / kScale ? deadline_after(milliseconds * kScale) : kNoDeadline;
}

bool spinning_pays() {
  static const bool pays = available_processors() > 1;
  return pays;
}

bool Event::take(int64_t deadline, Spin first) {
  if (first == Spin::Never) return sleep(deadline);
  const int64_t start = monotonic_nanoseconds();
  const int64_t spin = ++waits_ % kWaitsPerTrial == 0 ? kLongestSpin : spin_nanoseconds_;
  if (spin_until(std::min(spin, deadline - start), [this] { return try_take(); })) {
    spin_nanoseconds_ = kLongestSpin;
    return true;
  }
  const bool signalled = sleep(deadline);
  const bool was_short = signalled && monotonic_nanoseconds() - start < kLongestSpin / 2;
  spin_nanoseconds_ = was_short ? kLongestSpin / 2 : spin_nanoseconds_ / 4;
  return signalled;
}

bool Event::sleep(int64_t deadline) {
  if (compare_and_set(state_, kEmpty, kSleeping)) {
    while (load_relaxed(state_) == kSleeping) {
      int64_t timeout = kNoTimeout;
      if (deadline != kNoDeadline) {
        timeout = deadline - monotonic_nanoseconds();
        if (timeout <= 0) break;
      }
      futex_wait(state_, kSleeping, timeout);
    }
  }
  return exchange(state_, kEmpty) == kSignalled;
}

}  // namespace dewar
