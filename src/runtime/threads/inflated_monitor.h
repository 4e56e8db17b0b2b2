// The monitor of an object whose lock is Inflated. See docs/threads.md for the hand-off.
#pragma once

#include "runtime/threads/details.h"

namespace dewar {

// First in, first out. A thread is in at most one.
class ThreadQueue {
 public:
  [[nodiscard]] Thread* first() const { return load_acquire(first_); }
  [[nodiscard]] bool holds(const Thread& thread) const { return load_acquire(thread.details->queue) == this; }
  void add(Thread& thread);
  // Into `destination`, or into none if that is null.
  void move(Thread& thread, ThreadQueue* destination);

 private:
  Thread* first_ = nullptr;
  Thread* last_ = nullptr;
};

// Ownership changes only while a thread is Running, so a pause sees it at rest.
class alignas(64) Monitor {
 public:
  static constexpr uint32_t kNoOwner = 0;
  static constexpr uint32_t kThinOwner = UINT32_MAX;  // Whichever thread has the object on its lock stack.

  Object* object = nullptr;
  uint32_t owner = kNoOwner;  // A thread's id.
  bool is_wanted = false;     // The table's own, as is `next`.
  Monitor* next = nullptr;

  [[nodiscard]] bool is_owned_by(const Thread& thread) const { return load_relaxed(owner) == thread.id; }

  // The thin owner takes over, with `levels` entries from its lock stack.
  void claim(Thread& thread, uint32_t levels);
  void enter(Thread& thread);  // After an attempt has failed.
  bool try_acquire(Thread& thread) {
    if (load_relaxed(owner) != kNoOwner || !compare_and_set(owner, kNoOwner, thread.id)) return false;
    ++thread.details->owned_monitors;
    return true;
  }

  // These four are for the owner. Only wait() reaches a safepoint; it returns whether it was notified.
  void exit(Thread& thread) {
    if (recursions_ == 0) return exit_fully(thread);
    --recursions_;
  }
  void exit_fully(Thread& thread) {
    recursions_ = 0;
    --thread.details->owned_monitors;
    exchange(owner, kNoOwner);
    if (entering_.first() != nullptr && load_acquire(successor_) == nullptr) wake_successor();
  }
  bool wait(Thread& thread, int64_t milliseconds);
  void notify(bool all);

  // For a suspended thread, which must not keep the others asleep.
  void decline_succession(Thread& thread);

 private:
  bool spin_to_acquire(Thread& thread);
  void acquire_asleep(Thread& thread);
  [[clang::preserve_all]] void wake_successor();

  uint64_t recursions_ = 0;  // Levels beyond the first.
  uint32_t spin_turns_ = 256;
  Mutex queue_lock_;
  // Taken off `entering_` and woken, but neither owner nor queued again yet. Meanwhile an exit wakes nobody.
  Thread* successor_ = nullptr;
  ThreadQueue entering_;
  ThreadQueue waiting_;
};

// Tries `acquire` with growing gaps, which leave the owner its cache line, for about `turns` processor pauses.
// After a short first gap, two threads that lock without rest would take the line from each other every few turns.
template <typename Acquire>
bool spin_for_lock(const Thread& thread, uint32_t turns, const Acquire& acquire) {
  constexpr uint32_t kFirstGap = 32;
  constexpr uint32_t kLongestGap = 128;
  if (!spinning_pays()) return acquire();
  for (uint32_t spent = 0, gap = kFirstGap; !acquire(); spent += gap, gap = gap < kLongestGap ? 2 * gap : gap) {
    if (spent >= turns || thread.poll_requested()) return false;
    for (uint32_t turn = 0; turn < gap; ++turn) relax_processor();
  }
  return true;
}

}  // namespace dewar
