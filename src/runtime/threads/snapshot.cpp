// Reading the stacks and locks of stopped threads, and finding deadlocks among them.
#include "runtime/threads/snapshot.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "gc/access.h"
#include "runtime/classes/loaders.h"
#include "runtime/objects/allocation.h"
#include "runtime/threads/java_threads.h"
#include "runtime/threads/monitor_table.h"
#include "runtime/threads/parking.h"
#include "runtime/threads/pauses.h"

namespace dewar {
namespace {

bool is_parked(ThreadStatus status) { return status == ThreadStatus::Parked || status == ThreadStatus::TimedParked; }

Thread* thread_awaited_by(Thread& thread, DeadlockKind kind) {
  const ThreadStatus status = status_of(thread);
  const bool counts =
      status == ThreadStatus::Blocked || (kind == DeadlockKind::MonitorsAndSynchronizers && is_parked(status));
  return counts ? obstacle_of(thread).owner : nullptr;
}

}  // namespace

Throws<Array*> new_array_holding(Thread& thread, Class* component, std::span<const HeldObject> elements) {
  Array* array = TRY(new_array_of(thread, component, static_cast<int32_t>(elements.size())));
  for (size_t index = 0; index < elements.size(); ++index) set_element(array, index, elements[index].get());
  return array;
}

Throws<Array*> all_java_threads(Thread& thread) {
  std::vector<HeldObject> threads;
  {
    const WorldLock world(thread);
    for_each_java_thread([&](Thread& other) { threads.emplace_back(other.java_thread); });
  }
  return new_array_holding(thread, known(KnownClass::Thread), threads);
}

Obstacle obstacle_of(Thread& thread) {
  if (const Monitor* monitor = thread.details->monitor) return {monitor->object, owner_of(*monitor)};
  if (!is_parked(status_of(thread))) return {};
  Object* blocker = get_reference(thread.java_thread, KnownField::Thread_parkBlocker);
  Object* owner = exclusive_owner_of(blocker);
  return {blocker, owner != nullptr ? thread_of_java_thread(owner) : nullptr};
}

ThreadSnapshot take_snapshot(Thread& thread, size_t most_frames) {
  const ThreadDetails& details = *thread.details;
  Obstacle obstacle = obstacle_of(thread);
  ThreadStatus status = status_of(thread);
  // Once the lock is free, or its own, the thread waits only for a processor. Tools expect a blocker to have an owner.
  if (status == ThreadStatus::Blocked && (obstacle.owner == nullptr || obstacle.owner == &thread)) {
    status = ThreadStatus::Runnable;
    obstacle = {};
  }
  ThreadSnapshot snapshot{
      .java_thread = HeldObject(thread.java_thread),
      .status = status,
      .is_suspended = details.is_suspended,
      .blocked_count = details.blocked_count,
      .waited_count = details.waited_count,
      .blocked_milliseconds = details.contention.milliseconds(Delay::Blocked),
      .waited_milliseconds = details.contention.milliseconds(Delay::Waiting),
      .blocker = HeldObject(obstacle.object),
      .blocker_owner = HeldObject(obstacle.owner != nullptr ? obstacle.owner->java_thread : nullptr),
  };
  const bool may_be_in_native = &thread != Thread::current() && !load_relaxed(details.is_blocked);
  const Class* last_held = nullptr;
  walk_java_frames(thread, [&](const JavaFrame& frame) {
    if (snapshot.frames.empty()) snapshot.is_in_native = may_be_in_native && frame.method->is(kNative);
    if (snapshot.frames.size() == most_frames) return false;
    snapshot.frames.push_back(frame);
    const Class* holder = frame.method->holder;
    if (!holder->owner->is_permanent && std::exchange(last_held, holder) != holder) {
      snapshot.frame_classes.emplace_back(mirror_of(holder));
    }
    return true;
  });
  return snapshot;
}

void add_locked_synchronizers(std::span<ThreadSnapshot> snapshots) {
  if (known(KnownClass::OwnableSynchronizer) == nullptr) return;
  std::unordered_multimap<Object*, ThreadSnapshot*> by_thread;
  for (ThreadSnapshot& snapshot : snapshots) by_thread.emplace(snapshot.java_thread.get(), &snapshot);
  heap::for_each_object([&](Object* object) {
    Object* owner = exclusive_owner_of(object);
    if (owner == nullptr) return;
    for (auto [match, end] = by_thread.equal_range(owner); match != end; ++match) {
      match->second->synchronizers.emplace_back(object);
    }
  });
}

// A thread waits for at most one other, so each walk ends at a free thread, an earlier walk, or a new cycle.
std::vector<std::vector<Thread*>> find_deadlocks(DeadlockKind kind) {
  std::vector<std::vector<Thread*>> cycles;
  std::unordered_set<Thread*> reached;
  for_each_java_thread([&](Thread& start) {
    std::vector<Thread*> path;
    Thread* thread = &start;
    for (; thread != nullptr && reached.insert(thread).second; thread = thread_awaited_by(*thread, kind)) {
      path.push_back(thread);
    }
    const auto first = std::ranges::find(path, thread);
    if (first != path.end()) cycles.emplace_back(first, path.end());
  });
  return cycles;
}

}  // namespace dewar
