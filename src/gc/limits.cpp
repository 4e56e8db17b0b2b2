// From the options to the heap's alignment, its ceiling and the range of Eden's size.
#include "gc/limits.h"

#include <algorithm>
#include <bit>

#include "base/format.h"
#include "base/option_table.h"
#include "base/options.h"
#include "base/system.h"
#include "gc/space.h"

namespace dewar::gc {
namespace {

constexpr size_t kSmallestHeap = 2 * kMiB;
constexpr size_t kLargestAlignment = 64;
constexpr size_t kBesideGenerations = 128 * kMiB;
constexpr size_t kRegionOverflow = kHeapRegion.size / 60;
constexpr int64_t kConcurrentPauseMillis = 10;
constexpr size_t kSmallestEden = 64 * kKiB;
constexpr size_t kAdaptiveSurvivorRatio = 4;

// The rest of the region is for the young generation, and for the image space and the gaps between spaces.
size_t largest_heap(size_t alignment) {
  const size_t region = heap_region(alignment).size;
  return region - std::min(region / 2, alignment / kWordSize * 2 * kGiB);
}

size_t default_maximum(size_t largest) {
  constexpr double kSmallMachineHeap = 126 * kMiB;
  const double percent = static_cast<double>(available_memory()) / 100;
  const double on_small_machine = percent * options.MinRAMPercentage;
  const double chosen = on_small_machine < kSmallMachineHeap
                            ? on_small_machine
                            : std::max(percent * options.MaxRAMPercentage, kSmallMachineHeap);
  const auto bounded = static_cast<size_t>(std::clamp(chosen, double{kSmallestHeap}, static_cast<double>(largest)));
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
    return whole(limits.eden_within(std::min({young, limits.maximum, young_room})));
  };
  const size_t share = std::max(limits.maximum / 4, limits.initial / 5 * 2);
  limits.largest_eden = most != 0 ? eden_within(most) : whole(std::min({share, kGiB, eden_within(young_room)}));
  if (least != 0) {
    limits.smallest_eden = eden_within(least);
    limits.largest_eden = std::max(limits.largest_eden, limits.smallest_eden);
  } else {
    limits.smallest_eden = std::min(whole(core_cache_bytes() < kMiB ? kMiB : 2 * kMiB), limits.largest_eden);
  }
  limits.first_eden = takes_ratio && !is_given ? limits.largest_eden : limits.smallest_eden;
}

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

}  // namespace dewar::gc
