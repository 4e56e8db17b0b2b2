// One rule sizes both generations: more memory is taken while the share of time that it saves, weighted, exceeds the
// share that it adds to the process. docs/heap.md derives the formulas.
#include "gc/sizing.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "base/address_plan.h"
#include "base/format.h"
#include "base/option_table.h"
#include "base/options.h"
#include "base/system.h"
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
constexpr size_t kFirstHeadroom = 24 * kMiB;
constexpr size_t kSmallestHeadroom = 8 * kMiB;
constexpr size_t kSmallestHeap = 2 * kMiB;
constexpr size_t kLargestAlignment = 64;
constexpr size_t kBesideGenerations = 128 * kMiB;
constexpr size_t kRegionOverflow = kHeapRegion.size / 60;
constexpr int64_t kConcurrentPauseMillis = 10;
constexpr size_t kSmallestEden = 64 * kKiB;
constexpr size_t kAdaptiveSurvivorRatio = 4;

double real(auto value) { return static_cast<double>(value); }

// The rest of the region is for the young generation, and for the image space and the gaps between spaces.
size_t largest_heap(size_t alignment) {
  const size_t region = heap_region(alignment).size;
  return region - std::min(region / 2, alignment / kWordSize * 2 * kGiB);
}

size_t default_maximum(size_t largest) {
  constexpr double kSmallMachineHeap = 126 * kMiB;
  const double percent = real(available_memory()) / 100;
  const double on_small_machine = percent * options.MinRAMPercentage;
  const double chosen = on_small_machine < kSmallMachineHeap
                            ? on_small_machine
                            : std::max(percent * options.MaxRAMPercentage, kSmallMachineHeap);
  const auto bounded = static_cast<size_t>(std::clamp(chosen, real(kSmallestHeap), real(largest)));
  return std::max(bounded, options.InitialHeapSize);
}

// -Xmx is a ceiling, and few programs that are given a huge one come near it: they start with the highest there is.
size_t fit_heap_region(size_t asked) {
  const size_t granted = std::min(asked, largest_heap(object_alignment));
  if (granted < asked) {
    warn_about_option(format("a heap of {} MB is beyond the reach of 32-bit references; the ceiling is {} MB",
                             asked / kMiB, granted / kMiB));
  }
  options.InitialHeapSize = std::min(options.InitialHeapSize, granted);
  return granted;
}

// About 2,048 of them.
size_t choose_region_size(size_t maximum) {
  const size_t wanted = options.G1HeapRegionSize != 0 ? options.G1HeapRegionSize : std::bit_floor(maximum / 2048);
  return options.G1HeapRegionSize = std::bit_ceil(std::max(wanted, kMiB));
}

void choose_young_limits(HeapLimits& limits, const Composition& composition) {
  const size_t beside_heap = heap_region(object_alignment).size - kBesideGenerations - limits.maximum;
  const size_t young_room = composition.may_overflow() ? (beside_heap - kRegionOverflow) / 3 : beside_heap;
  const bool has_classic_family = composition.is_named && composition.family != Family::GarbageFirst;
  const bool is_heap_fixed = align_up(limits.initial, kHugePageSize) >= limits.maximum;
  const bool takes_ratio = is_option_given(&options.NewRatio) || (has_classic_family && is_heap_fixed);
  const size_t by_ratio = limits.maximum / (options.NewRatio + 1);
  size_t least = options.NewSize;
  size_t most = options.MaxNewSize != 0 ? std::max(options.MaxNewSize, least) : 0;
  const bool is_given = least != 0 && least >= most && most != 0;
  if (most == 0 && (takes_ratio || limits.aims_at_time_ratio)) most = std::max(by_ratio, least);
  if (least == 0 && takes_ratio && !limits.aims_at_time_ratio) least = most;

  const bool is_fixed = least != 0 && least == most;
  limits.is_classic = has_classic_family && is_heap_fixed;
  limits.survivor_ratio = is_fixed || limits.is_classic || is_option_given(&options.SurvivorRatio)
                              ? std::min<size_t>(options.SurvivorRatio, kMiB)
                              : kAdaptiveSurvivorRatio;
  const size_t grain = std::max(limits.region_size, kPageSize);
  const auto whole = [&](size_t eden) { return std::max({align_down(eden, grain), kSmallestEden, grain}); };
  const auto eden_within = [&](size_t young) {
    return whole(std::min({young, limits.maximum, young_room}) * limits.survivor_ratio / (limits.survivor_ratio + 2));
  };
  limits.largest_eden =
      most != 0 ? eden_within(most) : whole(std::min({limits.maximum / 4, kGiB, eden_within(young_room)}));
  if (least != 0) {
    limits.smallest_eden = eden_within(least);
    limits.largest_eden = std::max(limits.largest_eden, limits.smallest_eden);
  } else {
    limits.smallest_eden = std::min(whole(core_cache_bytes() < kMiB ? kMiB : 2 * kMiB), limits.largest_eden);
  }
  limits.first_eden = takes_ratio && !is_given ? limits.largest_eden : limits.smallest_eden;
}

uint32_t oldest_age() {
  return static_cast<uint32_t>(std::clamp<int64_t>(options.MaxTenuringThreshold, 0, Survival::kAges - 1));
}

// Scanning a card costs about as much as copying this many bytes.
double work_of(size_t copied_bytes, size_t cards) { return real(copied_bytes + (256 * cards)); }

}  // namespace

// A wider heap leaves room below it for its card table.
Region heap_region(size_t alignment) {
  return alignment == kWordSize ? kHeapRegion : Region{4 * kGiB, (alignment - 1) * 4 * kGiB};
}

size_t choose_alignment() {
  size_t alignment = std::bit_ceil<size_t>(options.ObjectAlignmentInBytes);
  const size_t asked = std::max(options.MaxHeapSize, options.InitialHeapSize);
  while (asked > largest_heap(alignment) && alignment < kLargestAlignment) alignment *= 2;
  return alignment;
}

std::expected<HeapLimits, std::string> choose_heap_limits(const Composition& composition) {
  if (!std::has_single_bit<uint64_t>(options.ObjectAlignmentInBytes)) {
    return std::unexpected(format("ObjectAlignmentInBytes ({}) must be power of 2", options.ObjectAlignmentInBytes));
  }
  object_alignment = choose_alignment();
  reference_shift = std::countr_zero(object_alignment);
  options.ObjectAlignmentInBytes = static_cast<int64_t>(object_alignment);
  const size_t asked = options.MaxHeapSize != 0 ? options.MaxHeapSize : default_maximum(largest_heap(object_alignment));
  if (asked < kSmallestHeap) return std::unexpected("Too small maximum heap");
  if (options.InitialHeapSize != 0 && options.InitialHeapSize < kMiB) return std::unexpected("Too small initial heap");
  if (options.InitialHeapSize > asked) {
    return std::unexpected("Initial heap size set to a larger value than the maximum heap size");
  }
  if (options.SurvivorRatio < 1) return std::unexpected("SurvivorRatio must be at least 1");
  if (options.MinHeapFreeRatio > options.MaxHeapFreeRatio) {
    return std::unexpected(format("-XX:MinHeapFreeRatio={} must not be greater than -XX:MaxHeapFreeRatio={}",
                                  options.MinHeapFreeRatio, options.MaxHeapFreeRatio));
  }

  HeapLimits limits{.maximum = align_up(fit_heap_region(asked), kHugePageSize), .initial = options.InitialHeapSize};
  if (composition.family == Family::GarbageFirst) {
    limits.region_size = choose_region_size(limits.maximum);
    if (limits.maximum < 2 * limits.region_size) {
      return std::unexpected(format("-XX:MaxHeapSize={} must be at least twice -XX:G1HeapRegionSize={}", limits.maximum,
                                    limits.region_size));
    }
    limits.maximum = align_up(limits.maximum, limits.region_size);
  }
  if (options.MaxGCPauseMillis == 0 && composition.is_concurrent()) options.MaxGCPauseMillis = kConcurrentPauseMillis;
  limits.pause_goal = options.MaxGCPauseMillis * 1'000'000;
  limits.aims_at_time_ratio = composition.family == Family::Parallel && options.UseAdaptiveSizePolicy;
  limits.keeps_free_ratios = is_option_given(&options.MinHeapFreeRatio) || is_option_given(&options.MaxHeapFreeRatio) ||
                             (composition.is_named && composition.family != Family::GarbageFirst);
  choose_young_limits(limits, composition);
  if (composition.may_overflow()) {
    // Buffers and the ends of regions may waste as much as is copied.
    limits.overflow = (2 * limits.young_for(limits.largest_eden)) + (composition.young_workers * 128 * kKiB);
    if (limits.region_size != 0) {
      limits.overflow += (8 * limits.region_size) + std::min(limits.maximum / 4, kRegionOverflow / 2);
    }
  }
  if (composition.family == Family::ConcurrentMarkSweep) {
    const size_t taken = kBesideGenerations + limits.maximum + limits.overflow + limits.young_for(limits.largest_eden);
    limits.slack = std::min(limits.maximum, saturating_difference(heap_region(object_alignment).size, taken));
  }

  options.MaxHeapSize = limits.maximum;
  options.NewSize = limits.young_for(limits.first_eden);
  options.MaxNewSize = limits.young_for(limits.largest_eden);
  if (limits.initial == 0) options.InitialHeapSize = std::min(options.NewSize + kFirstHeadroom, limits.maximum);
  return limits;
}

size_t spacing_of_checks(size_t old_used) {
  return align_down(saturating_difference(old_used, 16 * kMiB) / 2, kPageSize);
}

size_t Survival::all_kept() const { return std::reduce(kept.begin(), kept.end()); }
size_t Survival::all_promoted() const { return std::reduce(promoted.begin(), promoted.end()); }

void Survival::add(const Survival& other) {
  for (uint32_t age = 0; age < kAges; ++age) {
    kept[age] += other.kept[age];
    promoted[age] += other.promoted[age];
  }
  moved_old += other.moved_old;
  cards += other.cards;
  root_nanoseconds += other.root_nanoseconds;
}

void Estimate::add(double sample) {
  constexpr double kWeight = 0.3;
  if (!std::exchange(has_samples_, true)) mean_ = sample;
  deviation_ += kWeight * (std::abs(sample - mean_) - deviation_);
  mean_ += kWeight * (sample - mean_);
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

int64_t Sizing::predict_young_pause(size_t eden_used) const {
  return static_cast<int64_t>(root_cost_.mean() + (cost_per_eden_byte_.mean() * real(eden_used)));
}

int64_t Sizing::predict_young_work(size_t eden_used) const {
  return static_cast<int64_t>(work_per_eden_byte_.mean() * real(eden_used));
}

int64_t Sizing::predict_copying(size_t bytes, size_t cards) const {
  return static_cast<int64_t>(cost_per_copied_byte_.high() * work_of(bytes, cards));
}

// Where the roots alone take most of the goal, a tiny Eden would only multiply the pauses.
size_t Sizing::largest_eden_for_goal() const {
  if (limits_.pause_goal == 0 || cost_per_eden_byte_.high() == 0) return limits_.largest_eden;
  const double allowed = std::max(real(limits_.pause_goal) - root_cost_.mean(), root_cost_.mean());
  return static_cast<size_t>(std::min(allowed / cost_per_eden_byte_.high(), real(limits_.largest_eden)));
}

void Sizing::learn_costs(PauseTime time, size_t eden_used, const Survival& survival) {
  constexpr double kLeastTellingWork = 64 * kKiB;
  const double varying = real(time.nanoseconds() - survival.root_nanoseconds);
  const size_t young_copied = survival.all_kept() + survival.all_promoted();
  const double work = work_of(young_copied + survival.moved_old, survival.cards);
  promotion_.add(real(survival.all_promoted()));
  root_cost_.add(real(survival.root_nanoseconds));
  if (work >= kLeastTellingWork) cost_per_copied_byte_.add(varying / work);
  if (survival.moved_old != 0 || eden_used < eden_size_ / 2) return;
  cost_per_eden_byte_.add(varying / real(eden_used));
  // Helpers come late, and get in each other's way.
  work_per_eden_byte_.add(varying * (1 + real(survival.workers)) / 2 / real(eden_used));
}

double Sizing::footprint(size_t old_used) const {
  return real(kOutsideHeap + std::max(old_used + eden_size_, limits_.initial));
}

void Sizing::resize_eden(size_t bytes) {
  bytes = std::max(std::min(bytes, largest_eden_for_goal()), checked_eden_);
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

// A thread that has an array pinned, as in Deflater, holds up every pause, however little that has to do.
void Sizing::waited_for_threads(int64_t nanoseconds) {
  constexpr int64_t kLeastNotable = 2'000'000;
  if (nanoseconds < kLeastNotable) return;
  window_.paused += nanoseconds;
  window_.in_roots += nanoseconds;
}

void Sizing::young_collected(PauseTime time, size_t eden_used, const Survival& survival, size_t old_used) {
  learn_costs(time, eden_used, survival);
  if (options.VerifyHeap) checked_eden_ = spacing_of_checks(old_used);
  if (largest_eden_for_goal() < eden_size_ || checked_eden_ > eden_size_) resize_eden(eden_size_);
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
