// A pause is its roots, plus a cost for each byte of Eden, or for each byte copied where that is known.
#include "gc/pause_model.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace dewar::gc {

size_t Survival::all_kept() const { return std::reduce(kept.begin(), kept.end()); }
size_t Survival::all_promoted() const { return std::reduce(promoted.begin(), promoted.end()); }

void Survival::add(const Survival& other) {
  for (uint32_t age = 0; age < kAges; ++age) {
    kept[age] += other.kept[age];
    promoted[age] += other.promoted[age];
  }
  moved_old += other.moved_old;
  left_old += other.left_old;
  cards += other.cards;
  root_nanoseconds += other.root_nanoseconds;
}

void Estimate::add(double sample) {
  constexpr double kWeight = 0.3;
  if (!std::exchange(has_samples_, true)) mean_ = sample;
  deviation_ += kWeight * (std::abs(sample - mean_) - deviation_);
  mean_ += kWeight * (sample - mean_);
}

void PauseModel::learn(PauseTime time, size_t eden_used, bool was_eden_full, const Survival& survival) {
  constexpr double kLeastTellingWork = 64 * kKiB;
  const auto varying = static_cast<double>(time.nanoseconds() - survival.root_nanoseconds);
  const size_t old_traced = survival.moved_old + survival.left_old;
  const double work = work_of(survival.all_kept() + survival.all_promoted() + old_traced, survival.cards);
  root_cost_.add(static_cast<double>(survival.root_nanoseconds));
  if (work >= kLeastTellingWork) cost_per_copied_byte_.add(varying / work);
  if (old_traced != 0 || !was_eden_full) return;
  const double per_byte = varying / static_cast<double>(eden_used);
  cost_per_eden_byte_.add(per_byte);
  // Helpers come late, and get in each other's way.
  work_per_eden_byte_.add(per_byte * static_cast<double>(1 + survival.workers) / 2);
}

int64_t PauseModel::young_pause(size_t eden_used) const {
  return static_cast<int64_t>(root_cost_.mean() + (cost_per_eden_byte_.mean() * static_cast<double>(eden_used)));
}

int64_t PauseModel::young_work(size_t eden_used) const {
  return static_cast<int64_t>(work_per_eden_byte_.mean() * static_cast<double>(eden_used));
}

int64_t PauseModel::copying(size_t bytes, size_t cards) const {
  return static_cast<int64_t>(cost_per_copied_byte_.high() * work_of(bytes, cards));
}

// Where the roots alone take most of the goal, a tiny Eden would only multiply the pauses.
size_t PauseModel::largest_eden_for(int64_t goal, size_t most) const {
  if (goal == 0 || cost_per_eden_byte_.high() == 0) return most;
  const double allowed = std::max(static_cast<double>(goal) - root_cost_.mean(), root_cost_.mean());
  return static_cast<size_t>(std::min(allowed / cost_per_eden_byte_.high(), static_cast<double>(most)));
}

}  // namespace dewar::gc
