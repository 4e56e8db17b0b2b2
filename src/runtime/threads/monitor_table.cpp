// Inflation and deflation.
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
size_t monitor_count = 0;

void insert(Monitor& monitor) {
  Monitor*& bucket = monitor_buckets.of(monitor.object);
  monitor.next = bucket;
  store_release(bucket, &monitor);
}

void resize_buckets(size_t count) {
  if (count == monitor_buckets.count) return;
  if (monitor_buckets.chains != first_buckets) delete[] monitor_buckets.chains;
  monitor_buckets = {count == kFewestBuckets ? first_buckets : new Monitor*[count](), count};
}

bool is_crowded() { return load_relaxed(monitor_count) > kCrowdedChainLength * monitor_buckets.count; }

}  // namespace

constinit MonitorBuckets monitor_buckets{first_buckets, kFewestBuckets};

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
  std::fill_n(monitor_buckets.chains, monitor_buckets.count, nullptr);
  resize_buckets(std::max(kFewestBuckets, std::bit_ceil(kept_count)));
  while (kept != nullptr) insert(*std::exchange(kept, kept->next));
}

void for_each_monitor(FunctionRef<void(Monitor&)> visit) {
  if (monitor_count == 0) return;
  for (Monitor* monitor : std::span(monitor_buckets.chains, monitor_buckets.count)) {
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
