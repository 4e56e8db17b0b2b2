// What other threads are doing: taken inside a pause, and still valid after it.
#pragma once

#include <vector>

#include "gc/roots.h"
#include "runtime/frames.h"
#include "runtime/threads/details.h"

namespace dewar {

// A strong root that, unlike Rooted, can be moved and kept in a container.
class HeldObject {
 public:
  HeldObject() = default;
  explicit HeldObject(Object* object)
      : root_(object != nullptr ? new_global_root(object, Strength::Strong) : nullptr) {}
  HeldObject(HeldObject&& other) noexcept : root_(std::exchange(other.root_, nullptr)) {}
  HeldObject& operator=(HeldObject&& other) noexcept {
    std::swap(root_, other.root_);
    return *this;
  }
  ~HeldObject() {
    if (root_ != nullptr) delete_global_root(root_, Strength::Strong);
  }

  [[nodiscard]] Object* get() const { return root_ != nullptr ? root_->object : nullptr; }

 private:
  Root* root_ = nullptr;
};

Throws<Array*> new_array_holding(Thread& thread, Class* component, std::span<const HeldObject> elements);
// A Thread[] of all that are alive.
Throws<Array*> all_java_threads(Thread& thread);

struct ThreadSnapshot {
  HeldObject java_thread;
  ThreadStatus status = ThreadStatus::New;
  bool is_suspended = false;
  bool is_in_native = false;
  int64_t blocked_count = 0;
  int64_t waited_count = 0;
  int64_t blocked_milliseconds = 0;
  int64_t waited_milliseconds = 0;
  HeldObject blocker;  // What it is entering, waiting on or parked for.
  HeldObject blocker_owner;
  std::vector<JavaFrame> frames;
  std::vector<HeldObject> frame_classes;  // Keeps `frames` from being unloaded.
  std::vector<HeldObject> monitors;
  std::vector<int32_t> monitor_depths;
  std::vector<HeldObject> synchronizers;
};

// The rest are for use inside a pause.

// Leaves `monitors` and `synchronizers` empty.
ThreadSnapshot take_snapshot(Thread& thread, size_t most_frames = SIZE_MAX);
// Walks the whole heap, once.
void add_locked_synchronizers(std::span<ThreadSnapshot> snapshots);

struct Obstacle {
  Object* object = nullptr;
  Thread* owner = nullptr;
};
Obstacle obstacle_of(Thread& thread);

enum class DeadlockKind : uint8_t { Monitors, MonitorsAndSynchronizers };
// In each cycle a thread waits for the next, and the last for the first.
std::vector<std::vector<Thread*>> find_deadlocks(DeadlockKind kind);

}  // namespace dewar
