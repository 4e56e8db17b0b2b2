// How large the generations are, and when an object is old. Policy only: nothing here touches the heap.
#pragma once

#include <array>
#include <expected>
#include <string>

#include "base/sizes.h"

namespace dewar::gc {

struct HeapLimits {
  size_t maximum;
  size_t initial;  // Memory that the user has granted in advance; 0 if none.
  size_t smallest_eden;
  size_t largest_eden;
  size_t survivor_ratio;

  [[nodiscard]] size_t survivor_for(size_t eden) const { return align_up(eden / survivor_ratio, kPageSize); }
  [[nodiscard]] size_t young_for(size_t eden) const { return eden + (2 * survivor_for(eden)); }
  [[nodiscard]] bool is_young_fixed() const { return smallest_eden == largest_eden; }
};

// From `options`, to which the choices are written back. The error is the text to print.
std::expected<HeapLimits, std::string> choose_heap_limits();

// What one young collection copied, in bytes, by the age that the objects had before it.
struct Survival {
  static constexpr uint32_t kAges = 16;
  std::array<size_t, kAges> kept{};  // In the young generation.
  std::array<size_t, kAges> promoted{};

  [[nodiscard]] size_t total(uint32_t age) const { return kept[age] + promoted[age]; }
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

  void allocated_in_old(size_t bytes);
  void young_collected(PauseTime time, size_t eden_used, const Survival& survival, size_t old_used);
  // `waiting` is the size of the object, if any, that is about to be allocated in the old space.
  void fully_collected(PauseTime time, size_t old_used_before, size_t live, size_t waiting);

 private:
  struct Window {
    int64_t start = 0;
    int64_t paused = 0;
    size_t collections = 0;
    size_t allocated = 0;
    size_t survived = 0;
  };

  [[nodiscard]] double footprint(size_t old_used) const;
  void resize_eden(size_t bytes);
  void review_eden(int64_t now, size_t old_used);
  void choose_tenuring_threshold(const Survival& survival);

  HeapLimits limits_;
  size_t eden_size_;
  Window window_;
  int idle_windows_ = 0;
  uint32_t tenuring_threshold_ = 0;
  Survival previous_survival_;

  int64_t last_full_end_;
  size_t live_ = 0;
  size_t headroom_;
  bool old_objects_die_ = false;
  size_t direct_bytes_ = 0;
  size_t direct_objects_ = 0;
};

}  // namespace dewar::gc
