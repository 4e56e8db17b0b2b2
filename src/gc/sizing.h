// How large the generations are, and when an object is old. Policy only: nothing here touches the heap.
#pragma once

#include <array>
#include <expected>
#include <string>

#include "base/address_plan.h"
#include "gc/composition.h"

namespace dewar::gc {

struct HeapLimits {
  size_t maximum;
  size_t initial;  // Memory that the user has granted in advance; 0 if none.
  size_t smallest_eden;
  size_t largest_eden;
  size_t survivor_ratio;
  size_t first_eden = 0;
  size_t overflow = 0;      // Address space beyond `maximum`, into which a collection may copy.
  size_t slack = 0;         // More of it, for holes that hold no memory.
  size_t region_size = 0;   // 0 without regions.
  int64_t pause_goal = 0;   // In nanoseconds; 0 if there is none.
  bool is_classic = false;  // The generations have fixed shares of the heap.
  bool aims_at_time_ratio = false;
  bool keeps_free_ratios = false;

  [[nodiscard]] size_t survivor_for(size_t eden) const { return align_up(eden / survivor_ratio, kPageSize); }
  [[nodiscard]] size_t young_for(size_t eden) const { return eden + (2 * survivor_for(eden)); }
  [[nodiscard]] bool is_young_fixed() const { return smallest_eden == largest_eden; }
};

// The addresses that references reach.
Region heap_region(size_t alignment);
// The least that `options` allow, and whose region holds the heap.
size_t choose_alignment();
// From `options`, to which the choices are written back. The error is the text to print.
std::expected<HeapLimits, std::string> choose_heap_limits(const Composition& composition);

// The allocation that should lie between two collections that check the whole heap, for the checks to take linear time.
size_t spacing_of_checks(size_t old_used);

// What one young collection copied, in bytes, by the age that the objects had before it.
struct Survival {
  static constexpr uint32_t kAges = 16;
  std::array<size_t, kAges> kept{};  // In the young generation.
  std::array<size_t, kAges> promoted{};
  size_t moved_old = 0;  // Out of condemned regions.
  size_t cards = 0;      // Scanned.
  size_t workers = 1;
  int64_t root_nanoseconds = 0;  // Which no size of Eden would change.

  [[nodiscard]] size_t total(uint32_t age) const { return kept[age] + promoted[age]; }
  [[nodiscard]] size_t all_kept() const;
  [[nodiscard]] size_t all_promoted() const;
  void add(const Survival& other);
};

// A guess at the next of a series, from the recent ones, that is seldom too low.
class Estimate {
 public:
  void add(double sample);
  [[nodiscard]] double mean() const { return mean_; }
  [[nodiscard]] double high() const { return mean_ + deviation_; }

 private:
  double mean_ = 0;
  double deviation_ = 0;
  bool has_samples_ = false;
};

struct PauseTime {
  int64_t start;
  int64_t end;

  [[nodiscard]] int64_t nanoseconds() const { return end - start; }
};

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
  // In nanoseconds.
  [[nodiscard]] int64_t predict_young_pause(size_t eden_used) const;
  [[nodiscard]] int64_t predict_young_work(size_t eden_used) const;  // Of all workers together.
  [[nodiscard]] int64_t predict_copying(size_t bytes, size_t cards) const;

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
  [[nodiscard]] size_t largest_eden_for_goal() const;
  [[nodiscard]] size_t headroom_within_free_ratios(size_t headroom, size_t live) const;
  void resize_eden(size_t bytes);
  void learn_costs(PauseTime time, size_t eden_used, const Survival& survival);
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
  Estimate root_cost_;  // These four are in nanoseconds.
  Estimate work_per_eden_byte_;
  Estimate cost_per_eden_byte_;
  Estimate cost_per_copied_byte_;

  int64_t last_full_end_;
  size_t live_ = 0;
  size_t headroom_;
  bool old_objects_die_ = false;
  size_t direct_bytes_ = 0;
  size_t direct_objects_ = 0;
};

}  // namespace dewar::gc
