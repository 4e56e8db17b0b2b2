// Entering, leaving, waiting on and notifying an inflated monitor.
#include "runtime/threads/inflated_monitor.h"

#include <algorithm>

#include "runtime/threads/lock_wait.h"

namespace dewar {
namespace {

constexpr uint32_t kFewestSpinTurns = 16;
constexpr uint32_t kMostSpinTurns = 1024;

}  // namespace

void ThreadQueue::add(Thread& thread) {
  ThreadDetails& details = *thread.details;
  details.next_in_queue = nullptr;
  details.previous_in_queue = last_;
  store_release(details.queue, this);
  store_release(last_ != nullptr ? last_->details->next_in_queue : first_, &thread);
  last_ = &thread;
}

void ThreadQueue::move(Thread& thread, ThreadQueue* destination) {
  Thread* next = thread.details->next_in_queue;
  Thread* previous = thread.details->previous_in_queue;
  store_release(previous != nullptr ? previous->details->next_in_queue : first_, next);
  (next != nullptr ? next->details->previous_in_queue : last_) = previous;
  if (destination != nullptr) {
    destination->add(thread);
  } else {
    store_release(thread.details->queue, nullptr);
  }
}

void Monitor::claim(Thread& thread, uint32_t levels) {
  DCHECK(load_relaxed(owner) == kThinOwner);
  store_relaxed(owner, thread.id);
  recursions_ = levels - 1;
  ++thread.details->owned_monitors;
}

// Spins longer where spinning has been succeeding.
bool Monitor::spin_to_acquire(Thread& thread) {
  const uint32_t turns = load_relaxed(spin_turns_);
  const bool acquired = spin_for_lock(thread, turns, [&] { return try_acquire(thread); });
  store_relaxed(spin_turns_, std::clamp(acquired ? 2 * turns : turns / 2, kFewestSpinTurns, kMostSpinTurns));
  return acquired;
}

// The thread may be queued already, or even be the successor, if it was notified.
void Monitor::acquire_asleep(Thread& thread) {
  for (;;) {
    while (entering_.holds(thread)) await(thread, thread.details->wakeup);
    if (spin_to_acquire(thread)) break;
    {
      const Locked locked(queue_lock_);
      if (successor_ == &thread) store_relaxed(successor_, nullptr);
      entering_.add(thread);
    }
    // Unlocking is a full fence, paired with the exchange in exit_fully(): either the owner sees this thread queued
    // and no successor, or this thread sees the monitor free.
    if (try_acquire(thread)) break;
  }
  const Locked locked(queue_lock_);
  if (entering_.holds(thread)) entering_.move(thread, nullptr);
  if (successor_ == &thread) store_relaxed(successor_, nullptr);
}

void Monitor::enter(Thread& thread) {
  if (is_owned_by(thread)) {
    ++recursions_;
    return;
  }
  const LockWait wait;
  if (wait.spin() == Spin::IfItPays && spin_to_acquire(thread)) return;
  ThreadDetails& details = *thread.details;
  details.monitor = this;
  ++details.blocked_count;
  const ThreadStatus status = status_of(thread);
  set_status(thread, ThreadStatus::Blocked);
  wait.back_off(thread);
  acquire_asleep(thread);
  set_status(thread, status);
  details.monitor = nullptr;
}

void Monitor::wake_successor() {
  Thread* chosen = nullptr;
  {
    const Locked locked(queue_lock_);
    chosen = entering_.first();
    if (chosen == nullptr || successor_ != nullptr) return;
    store_relaxed(successor_, chosen);
    entering_.move(*chosen, nullptr);
  }
  chosen->details->wakeup.signal();
}

void Monitor::decline_succession(Thread& thread) {
  {
    const Locked locked(queue_lock_);
    if (successor_ != &thread) return;
    store_relaxed(successor_, nullptr);
  }
  wake_successor();
}

bool Monitor::wait(Thread& thread, int64_t milliseconds) {
  const int64_t deadline = milliseconds == 0 ? kNoDeadline : deadline_after_milliseconds(milliseconds);
  ThreadDetails& details = *thread.details;
  details.monitor = this;
  ++details.waited_count;
  set_status(thread, milliseconds == 0 ? ThreadStatus::Waiting : ThreadStatus::TimedWaiting);
  {
    const Locked locked(queue_lock_);
    waiting_.add(thread);
  }
  const uint64_t recursions = recursions_;
  exit_fully(thread);

  bool notified = true;
  while (waiting_.holds(thread)) {
    if (!is_disturbed(thread) && await(thread, details.wakeup, deadline)) continue;
    // A notification that got here first counts, or it would be lost (JLS 17.2.4).
    const Locked locked(queue_lock_);
    if (waiting_.holds(thread)) {
      waiting_.move(thread, nullptr);
      notified = false;
    }
  }
  if (notified || !try_acquire(thread)) {
    ++details.blocked_count;
    set_status(thread, ThreadStatus::Blocked);
    acquire_asleep(thread);
  }
  recursions_ = recursions;
  set_status(thread, ThreadStatus::Runnable);
  details.monitor = nullptr;
  return notified;
}

// The notified stay asleep, in the other queue, until the monitor is free for them.
void Monitor::notify(bool all) {
  if (waiting_.first() == nullptr) return;
  const Locked locked(queue_lock_);
  while (Thread* waiter = waiting_.first()) {
    set_status(*waiter, ThreadStatus::Blocked);
    waiting_.move(*waiter, &entering_);
    if (!all) break;
  }
}

}  // namespace dewar
