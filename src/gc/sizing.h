// How large the generations are, and when an object is old. Policy only: nothing here touches the heap.
#pragma once

#include "gc/limits.h"
#include "gc/pause_model.h"

namespace dewar::gc {

// The allocation that should lie between two collections that check the whole heap, for the checks to take linear time.
size_t spacing_of_checks(size_t old_used);

class Sizing {
 public:
  Sizing(const HeapLimits& limits, int64_t now);

  [[nodiscard]] size_t eden_size() const { return eden_size_; }
  [[nodiscard]] size_t survivor_size() const { return limits_.survivor_for(eden_size_); }
  // Objects of this age are promoted.
  [[nodiscard]] uint32_t tenuring_threshold() const { return tenuring_threshold_; }
  // How much the old space may hold before a full collection is due.
  [[nodiscard]] size_t old_limit() const;
  // How far it may go beyond that while a concurrent cycle catches up.
  [[nodiscard]] size_t old_ceiling() const { return old_room_beside(limits_.smallest_eden); }
  // The most that leaves Eden its present size.
  [[nodiscard]] size_t old_room() const { return old_room_beside(eden_size_); }
  [[nodiscard]] size_t live_bytes() const { return live_; }
  [[nodiscard]] size_t desired_survivor_bytes() const;
  [[nodiscard]] size_t average_promotion() const { return static_cast<size_t>(promotion_.mean()); }
  [[nodiscard]] const PauseModel& predicted() const { return predicted_; }

  void allocated_in_old(size_t bytes);
  // Before a collection, for them to stop.
  void waited_for_threads(int64_t nanoseconds);
  void young_collected(PauseTime time, size_t eden_used, const Survival& survival, size_t old_used);
  // `waiting` is the size of the object, if any, that is about to be allocated in the old space.
  void fully_collected(PauseTime time, size_t old_used_before, size_t live, size_t waiting);
  // The same, for a concurrent cycle.
  void old_collected(PauseTime time, size_t old_used_before, size_t live, size_t waiting);
  void program_is_idle();

 private:
  struct Window {
    int64_t start = 0;
    int64_t paused = 0;
    size_t collections = 0;
    size_t allocated = 0;
    int64_t in_roots = 0;
    size_t cards = 0;
    size_t copied = 0;
    size_t cohorts = 0;       // Bytes that were kept for a second collection,
    size_t cohorts_left = 0;  // and that survived it.
  };

  [[nodiscard]] double footprint(size_t old_used) const;
  [[nodiscard]] size_t old_room_beside(size_t eden) const;
  [[nodiscard]] size_t largest_eden() const;
  [[nodiscard]] size_t headroom_within_free_ratios(size_t headroom, size_t live) const;
  void resize_eden(size_t bytes);
  [[nodiscard]] double avoidable_part() const;
  void review_eden(int64_t now, size_t old_used);
  void choose_tenuring_threshold(const Survival& survival);

  HeapLimits limits_;
  int64_t start_;
  size_t eden_size_;
  size_t checked_eden_ = 0;  // The least, under -XX:+VerifyHeap.
  Window window_;
  int idle_windows_ = 0;
  double regret_ = 0;  // Nanoseconds of pauses at this size that a larger Eden would have lessened.
  uint32_t tenuring_threshold_ = 0;
  Survival previous_survival_;
  Estimate promotion_;
  PauseModel predicted_;

  int64_t last_full_end_;
  size_t live_ = 0;
  size_t headroom_;
  bool old_objects_die_ = false;
  size_t direct_bytes_ = 0;
  size_t direct_objects_ = 0;
};

}  // namespace dewar::gc
