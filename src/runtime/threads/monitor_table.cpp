// Inflation and deflation. Outside a pause monitors are only ever added, at the head of a chain, so readers need no
// lock.
#include "runtime/threads/monitor_table.h"

#include <algorithm>
#include <bit>

#include "base/log.h"
#include "runtime/threads/lock_word.h"
#include "runtime/threads/native_threads.h"
#include "runtime/threads/threads.h"

namespace dewar {
namespace {

constexpr size_t kFewestBuckets = 256;
constexpr size_t kCrowdedChainLength = 4;

Mutex inflation_lock;
// Not the inflating thread's own source, or the hashes that a program sees would depend on its lock contention.
Random inflation_hashes GUARDED_BY(inflation_lock){0x6d6f'6e69'746f'72};

Monitor* first_buckets[kFewestBuckets];
Monitor** buckets = first_buckets;
size_t bucket_count = kFewestBuckets;
size_t monitor_count = 0;

Monitor*& bucket_of(const Object* object) { return buckets[load_relaxed(object->hash) & (bucket_count - 1)]; }

void insert(Monitor& monitor) {
  Monitor*& bucket = bucket_of(monitor.object);
  monitor.next = bucket;
  store_release(bucket, &monitor);
}

void resize_buckets(size_t count) {
  if (count == bucket_count) return;
  if (buckets != first_buckets) delete[] buckets;
  buckets = count == kFewestBuckets ? first_buckets : new Monitor*[count]();
  bucket_count = count;
}

bool is_crowded() { return load_relaxed(monitor_count) > kCrowdedChainLength * bucket_count; }

}  // namespace

Monitor* find_monitor(Object* object) {
  // Acquire, paired with the compare-and-set in inflate(): the monitor and the hash were stored before it.
  if (static_cast<LockState>(load_acquire(object->status) & Object::kLockMask) != LockState::Inflated) return nullptr;
  Monitor* monitor = load_acquire(bucket_of(object));
  while (monitor->object != object) monitor = monitor->next;
  return monitor;
}

[[gnu::flatten]] bool try_enter_inflated(Thread& thread, Object* object) {
  Monitor* monitor = find_monitor(object);
  return monitor != nullptr && monitor->try_acquire(thread);
}

[[gnu::flatten]] bool try_exit_inflated(Thread& thread, Object* object) {
  Monitor* monitor = find_monitor(object);
  if (monitor == nullptr || !monitor->is_owned_by(thread)) return false;
  monitor->exit(thread);
  return true;
}

Monitor& inflate(Object* object) {
  const Locked locked(inflation_lock);
  if (Monitor* existing = find_monitor(object)) return *existing;
  ensure_hash(object, inflation_hashes);
  auto& monitor = *new Monitor;
  monitor.object = object;
  insert(monitor);
  store_relaxed(monitor_count, monitor_count + 1);

  // Others may lock and unlock the object until the compare-and-set succeeds.
  uint32_t status = load_relaxed(object->status);
  do {
    const auto state = static_cast<LockState>(status & Object::kLockMask);
    DCHECK(state == LockState::Thin || state == LockState::Unlocked);
    monitor.owner = state == LockState::Thin ? Monitor::kThinOwner : Monitor::kNoOwner;
  } while (!compare_exchange(object->status, status,
                             (status & ~Object::kLockMask) | static_cast<uint32_t>(LockState::Inflated)));
  LOG(Debug, Monitor, "inflated the lock of {:#x}", address_of(object));
  return monitor;
}

void make_room_for_monitor(Thread& thread) {
  if (!is_crowded()) return;
  run_in_pause(thread, [] {
    if (is_crowded()) deflate_idle_monitors();
  });
}

void deflate_idle_monitors() {
  if (monitor_count == 0) return;
  for_each_thread([](Thread& thread) {
    if (Monitor* monitor = thread.details->monitor) monitor->is_wanted = true;
  });
  Monitor* kept = nullptr;
  size_t kept_count = 0;
  for_each_monitor([&](Monitor& monitor) {
    if (std::exchange(monitor.is_wanted, false) || monitor.owner != Monitor::kNoOwner) {
      monitor.next = std::exchange(kept, &monitor);
      ++kept_count;
    } else {
      monitor.object->status &= ~Object::kLockMask;
      delete &monitor;
    }
  });
  LOG(Debug, Monitor, "deflated {} of {} monitors", monitor_count - kept_count, monitor_count);
  monitor_count = kept_count;
  std::fill_n(buckets, bucket_count, nullptr);
  resize_buckets(std::max(kFewestBuckets, std::bit_ceil(kept_count)));
  while (kept != nullptr) insert(*std::exchange(kept, kept->next));
}

void for_each_monitor(FunctionRef<void(Monitor&)> visit) {
  if (monitor_count == 0) return;
  for (Monitor* monitor : std::span(buckets, bucket_count)) {
    while (monitor != nullptr) visit(*std::exchange(monitor, monitor->next));
  }
}

Thread* owner_of(const Monitor& monitor) {
  if (monitor.owner == Monitor::kNoOwner) return nullptr;
  if (monitor.owner != Monitor::kThinOwner) return &thread_with_id(monitor.owner);
  Thread* owner = nullptr;
  for_each_thread([&](Thread& thread) {
    if (std::ranges::count(thread.thin_locks(), monitor.object) != 0) owner = &thread;
  });
  return owner;
}

}  // namespace dewar
