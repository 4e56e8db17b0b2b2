// One rule sizes both generations: more memory is taken while the share of time that it saves, weighted, exceeds the
// share that it adds to the process. docs/heap.md derives the formulas.
#include "gc/sizing.h"

#include <algorithm>
#include <cmath>

#include "base/options.h"
#include "gc/space.h"

namespace dewar::gc {
namespace {

constexpr double kTimeWeight = 4;  // A share of time in pauses is worth this many shares of memory.
constexpr double kMostWeightOfAge = 6;
constexpr double kNegligibleShare = 0.015;  // Of time; Eden does not grow to save less.
constexpr double kNanosecondsPerFreshByte = 1;
constexpr size_t kOutsideHeap = 24 * kMiB;  // About what a process holds besides its heap.
constexpr int64_t kShortestWindow = 5'000'000;
constexpr int kIdleWindowsToShrink = 6;
constexpr size_t kSmallestHeadroom = 8 * kMiB;

double real(auto value) { return static_cast<double>(value); }

uint32_t oldest_age() {
  return static_cast<uint32_t>(std::clamp<int64_t>(options.MaxTenuringThreshold, 0, Survival::kAges - 1));
}

}  // namespace

size_t spacing_of_checks(size_t old_used) {
  return align_down(saturating_difference(old_used, 16 * kMiB) / 2, kPageSize);
}

Sizing::Sizing(const HeapLimits& limits, int64_t now)
    : limits_(limits),
      start_(now),
      eden_size_(limits.first_eden),
      window_{.start = now},
      tenuring_threshold_(oldest_age()),
      last_full_end_(now),
      headroom_(kFirstHeadroom) {}

size_t Sizing::old_room_beside(size_t eden) const {
  const size_t spare = limits_.maximum - live_;
  return limits_.maximum - std::clamp(limits_.young_for(eden), spare / 8, spare / 2);
}

size_t Sizing::old_limit() const {
  return std::min(std::max(live_ + headroom_, limits_.initial), old_room_beside(eden_size_));
}

size_t Sizing::desired_survivor_bytes() const { return survivor_size() * options.TargetSurvivorRatio / 100; }

size_t Sizing::largest_eden() const {
  const size_t for_goal = predicted_.largest_eden_for(limits_.pause_goal, limits_.largest_eden);
  return limits_.is_classic ? for_goal : std::min(for_goal, limits_.eden_within(limits_.maximum - live_));
}

double Sizing::footprint(size_t old_used) const {
  return real(kOutsideHeap + std::max(old_used + eden_size_, limits_.initial));
}

void Sizing::resize_eden(size_t bytes) {
  bytes = std::max(std::min(bytes, largest_eden()), checked_eden_);
  const size_t whole =
      align_up(bytes, std::max(bytes > kHugePageSize ? kHugePageSize : kPageSize, limits_.region_size));
  eden_size_ = std::clamp(whole, limits_.smallest_eden, limits_.largest_eden);
  idle_windows_ = 0;
  regret_ = 0;
}

void Sizing::program_is_idle() {
  resize_eden(0);
  headroom_ = std::min(headroom_, std::max(kSmallestHeadroom, live_ / 4));
}

void Sizing::allocated_in_old(size_t bytes) {
  direct_bytes_ += bytes;
  ++direct_objects_;
}

// A thread in a JNI critical region holds up every pause, however little that has to do.
void Sizing::waited_for_threads(int64_t nanoseconds) {
  constexpr int64_t kLeastNotable = 2'000'000;
  if (nanoseconds < kLeastNotable) return;
  window_.paused += nanoseconds;
  window_.in_roots += nanoseconds;
}

void Sizing::young_collected(PauseTime time, size_t eden_used, const Survival& survival, size_t old_used) {
  predicted_.learn(time, eden_used, eden_used >= eden_size_ / 2, survival);
  promotion_.add(real(survival.all_promoted()));
  if (options.VerifyHeap) checked_eden_ = spacing_of_checks(old_used);
  if (largest_eden() < eden_size_ || checked_eden_ > eden_size_) resize_eden(eden_size_);
  window_.cohorts += previous_survival_.kept[0];
  window_.cohorts_left += std::min(survival.total(1), previous_survival_.kept[0]);
  choose_tenuring_threshold(survival);
  window_.paused += time.nanoseconds();
  window_.allocated += eden_used;
  window_.in_roots += survival.root_nanoseconds;
  window_.cards += survival.cards;
  window_.copied += survival.all_kept() + survival.all_promoted();
  if (++window_.collections >= 2 && time.end - window_.start >= kShortestWindow) {
    // An Eden that was collected long before it was full says nothing about its size.
    if (window_.allocated >= window_.collections * eden_size_ / 2) review_eden(time.end, old_used);
    window_ = {.start = time.end};
  }
}

// The part of the pauses that grows with their number. The rest is the copying of objects that would outlive an Eden of
// twice the size too, which the fate of those kept for a second collection tells.
double Sizing::avoidable_part() const {
  constexpr size_t kFixedCards = 64;
  const double mortality = old_objects_die_ ? 1 : 1 - (real(window_.cohorts_left) / real(window_.cohorts + 1));
  const double copying =
      real(window_.copied) / work_of(window_.copied, window_.cards + (kFixedCards * window_.collections));
  return 1 - ((1 - mortality) * copying * (1 - (real(window_.in_roots) / real(window_.paused + 1))));
}

void Sizing::review_eden(int64_t now, size_t old_used) {
  const double share = real(window_.paused) / real(now - window_.start);
  if (limits_.aims_at_time_ratio) {
    const double allowed_share = 1 / real(1 + options.GCTimeRatio);
    if (share > allowed_share) resize_eden(2 * eden_size_);
    if (share < allowed_share / 4) resize_eden(eden_size_ / 4 * 3);
    return;
  }
  const double avoidable = avoidable_part();
  // A program that has run for seconds is judged by its speed, and a short one by its size as well, unless the user
  // has granted the memory.
  const bool is_granted = old_used + limits_.young_for(2 * eden_size_) <= limits_.initial;
  const double age = real(now - start_) / 1e9;
  const double weight = kTimeWeight * (is_granted ? kMostWeightOfAge : std::clamp(age * age, 1.0, kMostWeightOfAge));
  const double gain = weight * share * avoidable;
  regret_ += real(window_.paused) * avoidable;
  const double cost = real(limits_.young_for(eden_size_)) / footprint(old_used);
  if (share > kNegligibleShare && gain > cost && eden_size_ < footprint(old_used) - real(eden_size_)) {
    // The program may be about to end, so the new pages are bought only once waiting has cost as much.
    if (is_granted || regret_ > kNanosecondsPerFreshByte * real(eden_size_)) resize_eden(2 * eden_size_);
  } else if (share * 4 > kNegligibleShare && weight * share * 4 > cost) {
    idle_windows_ = 0;
  } else if (++idle_windows_ >= kIdleWindowsToShrink) {
    resize_eden(eden_size_ / 2);
  }
}

void Sizing::choose_tenuring_threshold(const Survival& survival) {
  size_t occupied = 0;
  uint32_t age = 1;
  for (; age < oldest_age(); ++age) {
    occupied += survival.kept[age - 1];
    if (occupied > desired_survivor_bytes()) break;
    // Copying a large cohort again is wasted once it has stopped dying.
    const size_t cohort = previous_survival_.kept[age - 1];
    if (!limits_.is_young_fixed() && !limits_.is_classic && cohort > eden_size_ / 256 &&
        survival.total(age) > cohort / 8 * 7)
      break;
  }
  tenuring_threshold_ = std::min(age, oldest_age());
  previous_survival_ = survival;
}

size_t Sizing::headroom_within_free_ratios(size_t headroom, size_t live) const {
  const auto for_ratio = [&](int64_t percent) {
    return percent < 100 ? live / (100 - percent) * percent : limits_.maximum;
  };
  return std::max(std::clamp(headroom, for_ratio(options.MinHeapFreeRatio), for_ratio(options.MaxHeapFreeRatio)),
                  kSmallestHeadroom);
}

void Sizing::fully_collected(PauseTime time, size_t old_used_before, size_t live, size_t waiting) {
  old_collected(time, old_used_before, live, waiting);
  window_.start += time.nanoseconds();
  previous_survival_ = {};
  promotion_.add(0);  // Or a high average, which rules young collections out, would never fall.
}

void Sizing::old_collected(PauseTime time, size_t old_used_before, size_t live, size_t waiting) {
  const size_t added = old_used_before - std::min(old_used_before, live_);
  const size_t freed = old_used_before - std::min(old_used_before, live);
  old_objects_die_ = freed > added / 2;
  // Large objects that die soon belong in Eden.
  if (old_objects_die_ && direct_bytes_ > added / 2 && direct_objects_ >= 4) {
    resize_eden(std::max(eden_size_, 4 * direct_bytes_ / direct_objects_));
  }

  const double added_per_pause = real(added) * real(time.nanoseconds()) / real(time.start - last_full_end_ + 1);
  const auto balanced = static_cast<size_t>(std::sqrt(kTimeWeight * added_per_pause * footprint(live)));
  // While live data grows, so must the limit, geometrically: that keeps the total work linear.
  const size_t least = std::max(kSmallestHeadroom, old_objects_die_ ? live / 4 : live / 4 * 3);
  headroom_ = std::clamp(balanced, least, std::max(2 * live, 8 * kSmallestHeadroom));
  if (limits_.keeps_free_ratios) headroom_ = headroom_within_free_ratios(headroom_, live);
  live_ = std::min(live + waiting, limits_.maximum);

  last_full_end_ = time.end;
  direct_bytes_ = direct_objects_ = 0;
}

}  // namespace dewar::gc
