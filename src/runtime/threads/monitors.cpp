// The slow paths of locking: between biases, thin locks and monitors.
#include "runtime/threads/monitors.h"

#include "runtime/objects/exceptions.h"
#include "runtime/races/edges.h"
#include "runtime/threads/biases.h"
#include "runtime/threads/lock_wait.h"
#include "runtime/threads/lock_word.h"
#include "runtime/threads/monitor_table.h"
#include "runtime/threads/parking.h"
#include "runtime/threads/threads.h"

namespace dewar {
namespace {

// Most critical sections are shorter than this, and a lock that stays thin stays cheap.
constexpr uint32_t kThinSpinTurns = 256;

bool change_lock_state(Object* object, LockState from, LockState to) {
  const uint32_t status = load_relaxed(object->status);
  return static_cast<LockState>(status & Object::kLockMask) == from &&
         compare_and_set(object->status, status, (status & ~Object::kLockMask) | static_cast<uint32_t>(to));
}

// Of a thin or a biased lock.
uint32_t stacked_levels(Thread& thread, Object* object) {
  const uint32_t entries = count_lock_entries(thread, object);
  return entries > 0 && object->lock_state() == LockState::Biased ? entries - 1 : entries;
}

// Moves a lock from the thread's lock stack into its monitor.
Monitor& claim_monitor(Thread& thread, Object* object) {
  revoke_bias(thread, object);
  const uint32_t levels = stacked_levels(thread, object);
  Monitor& monitor = inflate(object);
  monitor.claim(thread, levels);
  drop_lock_entries(thread, object, levels);
  return monitor;
}

// Null also if the thread holds the lock through its lock stack.
Monitor* find_owned_monitor(Thread& thread, Object* object) {
  Monitor* monitor = find_monitor(object);
  return monitor != nullptr && monitor->is_owned_by(thread) ? monitor : nullptr;
}

bool spin_for_thin_lock(Thread& thread, Object* object) {
  const LockWait wait;
  if (wait.spin() == Spin::Never) return false;
  bool locked = false;
  spin_for_lock(thread, kThinSpinTurns, [&] {
    locked = change_lock_state(object, LockState::Unlocked, LockState::Thin);
    return locked || object->lock_state() == LockState::Inflated;
  });
  return locked;
}

// What the fast path would have done, had it had room and not left the choice of a bias to this one.
bool try_enter_thin(Thread& thread, Object* object) {
  if (thread.lock_count == Thread::kLockStackCapacity ||
      (thread.lock_stack[thread.lock_count] != object &&
       !change_lock_state(object, LockState::Unlocked, LockState::Thin))) {
    return false;
  }
  thread.lock_stack[++thread.lock_count] = object;
  return true;
}

Thrown raise_not_owner(Thread& thread) {
  return raise(thread, KnownClass::IllegalMonitorStateException, "current thread is not owner");
}

Throws<void> notify(Thread& thread, Object* object, bool all) {
  // Waiting inflates, and a lock with waiters is never deflated, so there are none behind a lock stack entry.
  if (stacked_levels(thread, object) != 0) return {};
  Monitor* monitor = find_owned_monitor(thread, object);
  if (monitor == nullptr) return raise_not_owner(thread);
  monitor->notify(all);
  return {};
}

}  // namespace

[[gnu::flatten]] bool try_enter_inflated(Thread& thread, Object* object) {
  Monitor* monitor = find_monitor(object);
  return monitor != nullptr && monitor->try_acquire(thread);
}

[[gnu::flatten]] bool try_exit_inflated(Thread& thread, Object* object) {
  Monitor* monitor = find_owned_monitor(thread, object);
  if (monitor != nullptr) monitor->exit(thread);
  return monitor != nullptr;
}

void enter_monitor_slowly(Thread& thread, Object* object) {
  if (Monitor* monitor = find_monitor(object)) {
    if (load_relaxed(monitor->owner) == Monitor::kThinOwner && stacked_levels(thread, object) != 0) {
      claim_monitor(thread, object);
    }
    return monitor->enter(thread);
  }
  if (options.UseBiasedLocking && (try_enter_biased(thread, object) || try_enter_thin(thread, object))) return;
  const Rooted<> rooted(thread, object);
  if (options.UseBiasedLocking) identity_hash(thread, object);  // An object with a hash is never biased.
  make_room_for_monitor(thread);
  object = rooted;
  // The outermost lock gives up its place: it is the least likely to be taken again soon.
  if (thread.lock_count == Thread::kLockStackCapacity) {
    claim_monitor(thread, thread.lock_stack[1]);
    if (try_enter_thin(thread, object)) return;
  }

  if (thread.lock_stack[thread.lock_count] != object) {
    if (stacked_levels(thread, object) != 0) return claim_monitor(thread, object).enter(thread);
    if (!spin_for_thin_lock(thread, object)) return inflate(object).enter(thread);
  }
  thread.lock_stack[++thread.lock_count] = object;
}

bool exit_monitor_slowly(Thread& thread, Object* object) {
  if (try_exit_inflated(thread, object)) return true;
  if (stacked_levels(thread, object) == 0) return false;
  if (count_lock_entries(thread, object) > 1 || change_lock_state(object, LockState::Thin, LockState::Unlocked)) {
    drop_lock_entries(thread, object, 1);
  } else {
    claim_monitor(thread, object).exit(thread);
  }
  return true;
}

bool holds_monitor(Thread& thread, Object* object) {
  return stacked_levels(thread, object) != 0 || find_owned_monitor(thread, object) != nullptr;
}

void release_all_monitors(Thread& thread) {
  for (drop_idle_biases(thread); thread.lock_count > 0; drop_idle_biases(thread)) {
    exit_monitor_slowly(thread, thread.lock_stack[thread.lock_count]);
  }
  if (thread.details->owned_monitors == 0) return;
  run_in_pause(thread, [&] {
    for_each_monitor([&](Monitor& monitor) {
      if (monitor.is_owned_by(thread)) monitor.exit_fully(thread);
    });
  });
}

void for_each_locked_object(Thread& thread, FunctionRef<void(Object*)> visit) {
  drop_idle_biases(thread);
  for (uint32_t level = thread.lock_count; level > 0; --level) {
    if (thread.lock_stack[level] != thread.lock_stack[level - 1]) visit(thread.lock_stack[level]);
  }
  if (thread.details->owned_monitors == 0) return;
  for_each_monitor([&](Monitor& monitor) {
    if (monitor.is_owned_by(thread)) visit(monitor.object);
  });
}

Throws<void> wait_on(Thread& thread, Object* object, int64_t milliseconds) {
  if (milliseconds < 0) return raise(thread, KnownClass::IllegalArgumentException, "timeout value is negative");
  if (!holds_monitor(thread, object)) return raise_not_owner(thread);
  const Rooted<> rooted(thread, object);
  TRY(check_for_interrupt(thread));
  make_room_for_monitor(thread);
  Monitor* monitor = find_owned_monitor(thread, rooted);
  if (monitor == nullptr) monitor = &claim_monitor(thread, rooted);
  if (is_probing) races::monitor_will_be_left(thread, rooted);
  const bool was_notified = monitor->wait(thread, milliseconds);
  if (is_probing) races::monitor_was_entered(thread, rooted);
  // A thread that is both notified and interrupted returns normally, and keeps the interrupt.
  return was_notified ? thread.poll_and_deliver() : check_for_interrupt(thread);
}

Throws<void> notify_one(Thread& thread, Object* object) { return notify(thread, object, false); }

Throws<void> notify_all(Thread& thread, Object* object) { return notify(thread, object, true); }

int32_t identity_hash(Thread& thread, Object* object) {
  if (const uint32_t hash = ensure_hash(object, thread.details->hashes)) [[likely]]
    return static_cast<int32_t>(hash);
  const Rooted<> rooted(thread, object);
  revoke_bias(thread, object);
  return static_cast<int32_t>(load_relaxed(rooted->hash));
}

}  // namespace dewar
