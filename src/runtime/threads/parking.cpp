// The waits that involve no monitor, and what ends them early.
#include "runtime/threads/parking.h"

#include <sched.h>

#include <optional>

#include "base/system.h"
#include "gc/access.h"
#include "model/known.h"
#include "runtime/objects/exceptions.h"
#include "runtime/threads/details.h"
#include "runtime/threads/lock_wait.h"

namespace dewar {

Object* exclusive_owner_of(Object* object) {
  const Class* base = known(KnownClass::OwnableSynchronizer);
  if (base == nullptr || !is_instance(object, base)) return nullptr;
  return get_reference(object, KnownField::OwnableSynchronizer_exclusiveOwnerThread);
}

// Whether a running thread may take it ahead of those that wait, so that one that naps holds nobody up. Semaphores and
// latches never have an owner, and a busy lock is often between two.
static bool is_unfair_lock(Object* blocker) {
  static constinit thread_local const Class* last_lock_class = nullptr;
  if (blocker == nullptr) return false;
  const Class* klass = blocker->klass();
  if (klass != last_lock_class && exclusive_owner_of(blocker) != nullptr && klass->name().ends_with("$NonfairSync")) {
    last_lock_class = klass;
  }
  return klass == last_lock_class;
}

void park(Thread& thread, bool is_absolute, int64_t time) {
  ThreadDetails& details = *thread.details;
  ++details.waited_count;  // Even if it returns at once.
  if (details.permit.try_take() || is_disturbed(thread) || time < 0) return;
  int64_t deadline = kNoDeadline;
  if (is_absolute) {
    const int64_t milliseconds = time - (wall_clock_nanoseconds() / 1'000'000);
    if (milliseconds <= 0) return;
    deadline = deadline_after_milliseconds(milliseconds);
  } else if (time > 0) {
    deadline = deadline_after(time);
  }
  set_status(thread, time == 0 ? ThreadStatus::Parked : ThreadStatus::TimedParked);
  std::optional<LockWait> wait;
  if (is_unfair_lock(get_reference(thread.java_thread, KnownField::Thread_parkBlocker)))
    wait.emplace().back_off(thread, deadline);
  await(thread, details.permit, deadline, wait ? wait->spin() : Spin::IfItPays);
  set_status(thread, ThreadStatus::Runnable);
}

void unpark(Object* java_thread) {
  if (java_thread == nullptr) return;
  if (Thread* target = thread_of_java_thread(java_thread)) target->details->permit.signal();
}

Throws<void> sleep_for(Thread& thread, int64_t milliseconds) {
  constexpr std::string_view kInterrupted = "sleep interrupted";
  if (milliseconds < 0) return raise(thread, KnownClass::IllegalArgumentException, "timeout value is negative");
  TRY(check_for_interrupt(thread, kInterrupted));
  if (milliseconds == 0) {
    yield_processor(thread);
    return {};
  }
  const int64_t deadline = deadline_after_milliseconds(milliseconds);
  ++thread.details->waited_count;
  set_status(thread, ThreadStatus::Sleeping);
  for (;;) {
    const bool timed_out = !await(thread, thread.details->wakeup, deadline);
    if (timed_out || is_disturbed(thread)) break;
  }
  set_status(thread, ThreadStatus::Runnable);
  return check_for_interrupt(thread, kInterrupted);
}

void yield_processor(Thread& thread) {
  const BlockedRegion blocked(thread);
  sched_yield();
}

void interrupt(Object* java_thread) {
  Thread* target = thread_of_java_thread(java_thread);
  if (target == nullptr) return;
  target->details->permit.signal();
  target->details->wakeup.signal();
}

Throws<void> check_for_interrupt(Thread& thread, std::string_view message) {
  if (!is_disturbed(thread)) return {};
  if (thread.has_undelivered_exception()) return thread.poll_and_deliver();
  exchange(field_of<bool>(thread.java_thread, KnownField::Thread_interrupted), false);
  return message.empty() ? raise(thread, KnownClass::InterruptedException)
                         : raise(thread, KnownClass::InterruptedException, message);
}

}  // namespace dewar
