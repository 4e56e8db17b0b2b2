// The slow paths of Mutex and Condition, on Linux futexes.
#include "base/mutex.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <ctime>

namespace dewar {
namespace {

bool is_only_thread = false;

}  // namespace

void exit_at_any_held_mutex() { is_only_thread = true; }

bool futex_wait(uint32_t& word, uint32_t expected, int64_t timeout_nanoseconds) {
  constexpr int64_t kSecond = 1'000'000'000;
  const timespec timeout{.tv_sec = timeout_nanoseconds / kSecond, .tv_nsec = timeout_nanoseconds % kSecond};
  // A native method's errno is read after the thread has crossed into the VM, where it may wait.
  const int saved_errno = errno;
  const bool timed_out =
      syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, expected, timeout_nanoseconds < 0 ? nullptr : &timeout) != 0 &&
      errno == ETIMEDOUT;
  errno = saved_errno;
  return !timed_out;
}

void futex_wake(uint32_t& word, int waiters) { syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, waiters); }

void Mutex::lock_contended() {
  if (is_only_thread) _exit(1);
  // Most holders leave sooner than a sleep and a wake-up would take.
  constexpr int kSpins = 64;
  for (int spin = 0; spin < kSpins; ++spin) {
    relax_processor();
    if (load_relaxed(state_) == kFree && compare_and_set(state_, kFree, kHeld)) return;
  }
  // A thread that has slept cannot know whether others still do, so it takes the lock as contended.
  while (exchange(state_, kContended) != kFree) futex_wait(state_, kContended);
}

bool Condition::wait(Mutex& mutex, int64_t timeout_nanoseconds) {
  // Read under the mutex: a notification after the unlock changes the word, and the sleep does not start.
  const uint32_t sequence = load_relaxed(sequence_);
  mutex.unlock();
  const bool woken = futex_wait(sequence_, sequence, timeout_nanoseconds);
  mutex.lock();
  return woken;
}

void Condition::notify_one() {
  fetch_add(sequence_, 1);
  futex_wake(sequence_, 1);
}

void Condition::notify_all() {
  fetch_add(sequence_, 1);
  futex_wake(sequence_, INT_MAX);
}

}  // namespace dewar
