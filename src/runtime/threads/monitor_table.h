// The side table from objects to their monitors. Its key is the identity hash, so moving objects leaves it valid.
#pragma once

#include "runtime/threads/inflated_monitor.h"

namespace dewar {

// Readers need no lock: outside a pause, monitors are only ever added, at the head of a chain.
struct MonitorBuckets {
  Monitor** chains;
  size_t count;  // A power of two.

  [[nodiscard]] Monitor*& of(const Object* object) const { return chains[load_relaxed(object->hash) & (count - 1)]; }
};
extern constinit MonitorBuckets monitor_buckets;

// Null unless the lock is Inflated. A monitor lasts until the caller's next safepoint, and beyond it while it is owned
// or is some thread's ThreadDetails::monitor.
inline Monitor* find_monitor(Object* object) {
  // Acquire, paired with the compare-and-set in inflate(): the monitor and the hash were stored before it.
  if (static_cast<LockState>(load_acquire(object->status) & Object::kLockMask) != LockState::Inflated) return nullptr;
  Monitor* monitor = load_acquire(monitor_buckets.of(object));
  while (monitor->object != object) monitor = monitor->next;
  return monitor;
}

// The object's monitor, made if need be; a Thin lock's gets Monitor::kThinOwner. No safepoint. So that it is not
// Biased, the object has a hash already, or the caller holds its thin lock.
Monitor& inflate(Object* object);
// Call it before inflating: if the table is crowded, this pauses to deflate and resize.
void make_room_for_monitor(Thread& thread);

// The rest are for use inside a pause.
void deflate_idle_monitors();
void for_each_monitor(FunctionRef<void(Monitor&)> visit);
Thread* owner_of(const Monitor& monitor);  // Null if it is free.

}  // namespace dewar
