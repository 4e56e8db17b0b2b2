// Stopping one thread or all at a safepoint, and a thread's side of that. See docs/threads.md.
#include "runtime/threads/pauses.h"

#include <algorithm>
#include <climits>

#include "base/log.h"
#include "base/system.h"
#include "runtime/objects/exceptions.h"
#include "runtime/threads/details.h"
#include "runtime/threads/inflated_monitor.h"
#include "runtime/threads/threads.h"

namespace dewar {

constinit thread_local Thread* Thread::current_thread = nullptr;

namespace {

// A thread that is on a processor answers within this; one that is not needs ours.
constexpr int64_t kAnswerSpin = 3'000;
constexpr int64_t kResumeSpin = 20'000;
// A thread that leaves for native code tells nobody, so the pause looks again at these intervals.
constexpr int64_t kFirstNap = 50'000;
constexpr int64_t kLongestNap = 1'000'000;

Mutex world_mutex;
Thread* world_holder = nullptr;
Thread* first_thread = nullptr;
Thread* last_thread = nullptr;

uint32_t pause_epoch = 0;  // Odd during a pause.
uint32_t stopped_sleepers = 0;
Thread* awaited_thread = nullptr;  // The pause is asleep on this thread's state.

bool is_pause(uint32_t epoch) { return (epoch & 1) != 0; }
uint32_t& state_word(Thread& thread) { return reinterpret_cast<uint32_t&>(thread.state); }

// The exchange orders the store before the load; wait_until_safe() does the reverse.
void announce_safe(Thread& thread) {
  exchange(thread.state, ThreadState::Safe);
  if (load_acquire(awaited_thread) == &thread) futex_wake(state_word(thread), 1);
}

void wait_until_safe(Thread& thread) {
  const auto is_safe = [&] { return load_acquire(thread.state) == ThreadState::Safe; };
  if (spin_until(kAnswerSpin, is_safe)) return;
  exchange(awaited_thread, &thread);
  for (int64_t nap = kFirstNap; !is_safe(); nap = std::min(2 * nap, kLongestNap)) {
    futex_wait(state_word(thread), static_cast<uint32_t>(ThreadState::Running), nap);
  }
  store_relaxed(awaited_thread, nullptr);
}

void wait_for_end_of_pause(uint32_t epoch) {
  const auto is_over = [&] { return load_acquire(pause_epoch) != epoch; };
  // A spin while the pause still waits for others would keep one of them off its processor.
  spin_until(kResumeSpin, [&] { return is_over() || load_relaxed(awaited_thread) != nullptr; });
  if (is_over()) return;
  fetch_add(stopped_sleepers, 1);
  while (!is_over()) futex_wait(pause_epoch, epoch);
  fetch_add(stopped_sleepers, -1U);
}

void wait_for_end_of_handshake(Thread& thread) {
  uint32_t& word = thread.details->in_handshake;
  const auto is_over = [&] { return load_acquire(word) == 0; };
  spin_until(kResumeSpin, is_over);
  while (!is_over()) futex_wait(word, 1);
}

void wait_until_resumed(Thread& thread) {
  while (load_acquire(thread.details->is_suspended)) {
    if (Monitor* monitor = thread.details->monitor) monitor->decline_succession(thread);
    thread.details->wakeup.take(kNoDeadline);
  }
  thread.details->wakeup.signal();  // The wait that this one interrupted may have lost a signal to it.
}

void begin_pause(Thread& caller) {
  fetch_add(pause_epoch, 1);
  for_each_thread([&](Thread& thread) {
    if (&thread != &caller) request_poll(thread);
  });
  full_fence();  // Paired with the exchange in become_running().
  for_each_thread([&](Thread& thread) {
    if (&thread != &caller) wait_until_safe(thread);
  });
}

void end_pause() {
  fetch_add(pause_epoch, 1);
  if (load_acquire(stopped_sleepers) != 0) futex_wake(pause_epoch, INT_MAX);
}

// Returns false if the thread holds it already.
__attribute__((no_thread_safety_analysis)) bool lock_world(Thread& thread) {
  if (load_relaxed(world_holder) == &thread) return false;
  announce_safe(thread);
  world_mutex.lock();
  store_relaxed(world_holder, &thread);
  store_relaxed(thread.state, ThreadState::Running);  // No poll: there can be no pause but ours.
  return true;
}

__attribute__((no_thread_safety_analysis)) void unlock_world() {
  store_relaxed(world_holder, nullptr);
  world_mutex.unlock();
}

}  // namespace

WorldLock::WorldLock(Thread& thread) : is_outermost_(lock_world(thread)) {}

WorldLock::~WorldLock() {
  if (is_outermost_) unlock_world();
}

BlockedRegion::BlockedRegion(Thread& thread) : thread_(thread) {
  store_relaxed(thread.details->is_blocked, true);
  announce_safe(thread);
}

BlockedRegion::~BlockedRegion() {
  thread_.become_running();
  store_relaxed(thread_.details->is_blocked, false);
}

void link_thread(Thread& thread) {
  thread.details->previous = last_thread;
  (last_thread != nullptr ? last_thread->details->next : first_thread) = &thread;
  last_thread = &thread;
}

void unlink_thread(Thread& thread) {
  Thread* next = std::exchange(thread.details->next, nullptr);
  Thread* previous = std::exchange(thread.details->previous, nullptr);
  (previous != nullptr ? previous->details->next : first_thread) = next;
  (next != nullptr ? next->details->previous : last_thread) = previous;
}

void for_each_thread(FunctionRef<void(Thread&)> visit) {
  for (Thread* thread = first_thread; thread != nullptr; thread = thread->details->next) visit(*thread);
}

// In this order, so that an interpreter that trips its limit finds the poll requested.
void request_poll(Thread& thread) {
  store_release(thread.native_limit, Thread::kPollRequested);
  store_release(thread.interpreter_limit, 0);
}

// Only the thread itself withdraws a request, and it looks for reasons afterwards. Whoever has a new reason publishes
// it before making the request, so either it is seen here or the request survives.
void Thread::answer_poll() {
  for (;;) {
    store_relaxed(interpreter_limit, true_interpreter_limit);
    store_relaxed(native_limit, true_native_limit);
    full_fence();
    if (load_relaxed(world_holder) == this) break;
    const uint32_t epoch = load_acquire(pause_epoch);
    const bool in_handshake = load_acquire(details->in_handshake) != 0;
    if (!is_pause(epoch) && !in_handshake && !load_relaxed(details->is_suspended)) break;
    announce_safe(*this);
    if (is_pause(epoch)) {
      wait_for_end_of_pause(epoch);
    } else if (in_handshake) {
      wait_for_end_of_handshake(*this);
    } else {
      wait_until_resumed(*this);
    }
    exchange(state, ThreadState::Running);
  }
  if (has_undelivered_exception() || load_relaxed(details->is_suspended)) request_poll(*this);
}

bool Thread::has_undelivered_exception() const { return load_relaxed(details->pending_stop) != nullptr; }

Throws<void> Thread::poll_and_deliver() {
  poll();
  if (!has_undelivered_exception()) return {};
  return raise(*this, std::exchange(details->pending_stop, nullptr));
}

void run_in_pause(Thread& thread, FunctionRef<void()> work) {
  const WorldLock world(thread);
  if (is_pause(load_relaxed(pause_epoch))) return work();
  const int64_t start = monotonic_nanoseconds();
  begin_pause(thread);
  const int64_t stopped = monotonic_nanoseconds();
  work();
  end_pause();
  LOG(Info, Safepoint, "Reaching safepoint: {} ns, At safepoint: {} ns", stopped - start,
      monotonic_nanoseconds() - stopped);
}

void run_in_handshake(Thread& target, FunctionRef<void()> work) {
  uint32_t& word = target.details->in_handshake;
  store_relaxed(word, 1);
  request_poll(target);
  full_fence();  // Paired with the exchange in become_running().
  wait_until_safe(target);
  work();
  store_release(word, 0);
  futex_wake(word, 1);
}

void stop_other_threads_forever(Thread& thread) {
  lock_world(thread);
  if (!is_pause(load_relaxed(pause_epoch))) begin_pause(thread);
}

}  // namespace dewar
