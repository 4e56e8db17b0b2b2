// What young collections have cost, and so what the next will.
#pragma once

#include <array>

#include "base/sizes.h"

namespace dewar::gc {

// What one young collection copied, in bytes, by the age that the objects had before it.
struct Survival {
  static constexpr uint32_t kAges = 16;
  std::array<size_t, kAges> kept{};  // In the young generation.
  std::array<size_t, kAges> promoted{};
  size_t moved_old = 0;  // Out of condemned regions.
  size_t left_old = 0;   // In condemned regions, for want of room.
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

// Scanning a card costs about as much as copying this many bytes.
inline double work_of(size_t copied_bytes, size_t cards) { return static_cast<double>(copied_bytes + (256 * cards)); }

// Times are in nanoseconds.
class PauseModel {
 public:
  // An Eden that was far from full says nothing about the cost of its bytes.
  void learn(PauseTime time, size_t eden_used, bool was_eden_full, const Survival& survival);

  [[nodiscard]] int64_t young_pause(size_t eden_used) const;
  [[nodiscard]] int64_t young_work(size_t eden_used) const;  // Of all workers together.
  [[nodiscard]] int64_t copying(size_t bytes, size_t cards) const;
  // Up to `most`.
  [[nodiscard]] size_t largest_eden_for(int64_t goal, size_t most) const;

 private:
  Estimate root_cost_;
  Estimate work_per_eden_byte_;
  Estimate cost_per_eden_byte_;
  Estimate cost_per_copied_byte_;
};

}  // namespace dewar::gc
