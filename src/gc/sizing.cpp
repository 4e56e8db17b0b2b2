// One rule sizes both generations: more memory is taken while the share of time that it saves, weighted, exceeds the
// share that it adds to the process. docs/heap.md derives the formulas.
#include "gc/sizing.h"

#include <algorithm>
#include <cmath>

#include "base/address_plan.h"
#include "base/format.h"
#include "base/option_table.h"
#include "base/options.h"
#include "base/system.h"
#include "gc/space.h"

namespace dewar::gc {
namespace {

constexpr double kTimeWeight = 4;           // A share of time in pauses is worth this many shares of memory.
constexpr double kNegligibleShare = 0.015;  // Of time; Eden does not grow to save less.
constexpr size_t kOutsideHeap = 24 * kMiB;  // About what a process holds besides its heap.
constexpr int64_t kShortestWindow = 5'000'000;
constexpr int kIdleWindowsToShrink = 6;
constexpr size_t kFirstHeadroom = 24 * kMiB;
constexpr size_t kSmallestHeadroom = 8 * kMiB;
constexpr size_t kSmallestHeap = 2 * kMiB;
// The rest of the region is for the young generation, and for the image space and the gaps between spaces.
constexpr size_t kLargestHeap = kHeapRegion.size - std::min(kHeapRegion.size / 2, 2 * kGiB);
constexpr size_t kBesideGenerations = 128 * kMiB;
constexpr size_t kSmallestEden = 64 * kKiB;
constexpr size_t kAdaptiveSurvivorRatio = 4;

double real(auto value) { return static_cast<double>(value); }

size_t default_maximum() {
  constexpr double kSmallMachineHeap = 126 * kMiB;
  const double percent = real(available_memory()) / 100;
  const double on_small_machine = percent * options.MinRAMPercentage;
  const double chosen = on_small_machine < kSmallMachineHeap
                            ? on_small_machine
                            : std::max(percent * options.MaxRAMPercentage, kSmallMachineHeap);
  const auto bounded = static_cast<size_t>(std::clamp(chosen, real(kSmallestHeap), real(kLargestHeap)));
  return std::max(bounded, options.InitialHeapSize);
}

// -Xmx is a ceiling, and few programs that are given a huge one come near it: they start with the highest there is.
size_t fit_heap_region(size_t asked) {
  const size_t granted = std::min(asked, kLargestHeap);
  if (granted < asked) {
    warn_about_option(format("a heap of {} MB is beyond the reach of 32-bit references; the ceiling is {} MB",
                             asked / kMiB, granted / kMiB));
  }
  const size_t young_room = kHeapRegion.size - kBesideGenerations - granted;
  options.InitialHeapSize = std::min(options.InitialHeapSize, granted);
  options.NewSize = std::min(options.NewSize, young_room);
  options.MaxNewSize = std::min(options.MaxNewSize, young_room);
  return granted;
}

uint32_t oldest_age() {
  return static_cast<uint32_t>(std::clamp<int64_t>(options.MaxTenuringThreshold, 0, Survival::kAges - 1));
}

}  // namespace

std::expected<HeapLimits, std::string> choose_heap_limits() {
  const size_t asked = options.MaxHeapSize != 0 ? options.MaxHeapSize : default_maximum();
  if (asked < kSmallestHeap) return std::unexpected("Too small maximum heap");
  if (options.InitialHeapSize != 0 && options.InitialHeapSize < kMiB) return std::unexpected("Too small initial heap");
  if (options.InitialHeapSize > asked) {
    return std::unexpected("Initial heap size set to a larger value than the maximum heap size");
  }
  if (options.SurvivorRatio < 1) return std::unexpected("SurvivorRatio must be at least 1");

  HeapLimits limits{.maximum = align_up(fit_heap_region(asked), kHugePageSize), .initial = options.InitialHeapSize};
  const bool fixed = options.NewSize != 0 && options.MaxNewSize != 0 && options.NewSize >= options.MaxNewSize;
  limits.survivor_ratio = fixed ? std::min<size_t>(options.SurvivorRatio, kMiB) : kAdaptiveSurvivorRatio;
  const auto eden_within = [&](size_t young) {
    const size_t eden = std::min(young, limits.maximum) * limits.survivor_ratio / (limits.survivor_ratio + 2);
    return std::max(align_down(eden, kPageSize), kSmallestEden);
  };
  limits.largest_eden = options.MaxNewSize != 0 ? eden_within(std::max(options.MaxNewSize, options.NewSize))
                                                : align_down(std::min(limits.maximum / 4, kGiB), kPageSize);
  if (options.NewSize != 0) {
    limits.smallest_eden = eden_within(options.NewSize);
    limits.largest_eden = std::max(limits.largest_eden, limits.smallest_eden);
  } else {
    limits.smallest_eden = std::min(core_cache_bytes() < kMiB ? kMiB : 2 * kMiB, limits.largest_eden);
  }

  options.MaxHeapSize = limits.maximum;
  options.NewSize = limits.young_for(limits.smallest_eden);
  options.MaxNewSize = limits.young_for(limits.largest_eden);
  if (limits.initial == 0) options.InitialHeapSize = std::min(options.NewSize + kFirstHeadroom, limits.maximum);
  return limits;
}

Sizing::Sizing(const HeapLimits& limits, int64_t now)
    : limits_(limits),
      eden_size_(limits.smallest_eden),
      window_{.start = now},
      tenuring_threshold_(oldest_age()),
      last_full_end_(now),
      headroom_(kFirstHeadroom) {}

size_t Sizing::old_limit() const {
  const size_t spare = limits_.maximum - live_;
  const size_t young = limits_.young_for(eden_size_);
  const size_t ceiling = limits_.maximum - std::clamp(young, spare / 8, spare / 2);
  return std::min(std::max(live_ + headroom_, limits_.initial), ceiling);
}

double Sizing::footprint(size_t old_used) const {
  return real(kOutsideHeap + std::max(old_used + eden_size_, limits_.initial));
}

void Sizing::resize_eden(size_t bytes) {
  const size_t whole = align_up(bytes, bytes > kHugePageSize ? kHugePageSize : kPageSize);
  eden_size_ = std::clamp(whole, limits_.smallest_eden, limits_.largest_eden);
  idle_windows_ = 0;
}

void Sizing::allocated_in_old(size_t bytes) {
  direct_bytes_ += bytes;
  ++direct_objects_;
}

void Sizing::young_collected(PauseTime time, size_t eden_used, const Survival& survival, size_t old_used) {
  choose_tenuring_threshold(survival);
  window_.paused += time.nanoseconds();
  window_.allocated += eden_used;
  window_.survived += survival.total(0);
  if (++window_.collections >= 2 && time.end - window_.start >= kShortestWindow) {
    // An Eden that was collected long before it was full says nothing about its size.
    if (window_.allocated >= window_.collections * eden_size_ / 2) review_eden(time.end, old_used);
    window_ = {.start = time.end};
  }
}

void Sizing::review_eden(int64_t now, size_t old_used) {
  const double share = real(window_.paused) / real(now - window_.start);
  // No Eden is large enough for data that never dies.
  const bool accumulating = window_.survived > window_.allocated / 4 && !old_objects_die_;
  const double gain = kTimeWeight * share * (accumulating ? 0.1 : 1);
  const double cost = real(limits_.young_for(eden_size_)) / footprint(old_used);
  if (share > kNegligibleShare && gain > cost && eden_size_ < footprint(old_used) - real(eden_size_)) {
    resize_eden(2 * eden_size_);
  } else if (share * 4 > kNegligibleShare && kTimeWeight * share * 4 > cost) {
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
    if (occupied > survivor_size() / 2) break;
    // Copying a large cohort again is wasted once it has stopped dying.
    const size_t cohort = previous_survival_.kept[age - 1];
    if (!limits_.is_young_fixed() && cohort > eden_size_ / 256 && survival.total(age) > cohort / 8 * 7) break;
  }
  tenuring_threshold_ = std::min(age, oldest_age());
  previous_survival_ = survival;
}

void Sizing::fully_collected(PauseTime time, size_t old_used_before, size_t live, size_t waiting) {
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
  live_ = std::min(live + waiting, limits_.maximum);

  last_full_end_ = time.end;
  window_.start += time.nanoseconds();
  previous_survival_ = {};
  direct_bytes_ = direct_objects_ = 0;
}

}  // namespace dewar::gc
