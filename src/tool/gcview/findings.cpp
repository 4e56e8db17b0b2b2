#include "tool/gcview/findings.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "base/format.h"
#include "base/function_ref.h"
#include "base/sizes.h"
#include "tool/gcview/units.h"

namespace dewar::tool::gcview {
namespace {

std::string counted(uint64_t count, std::string_view noun) {
  return format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

// Twice the size, as a round number of megabytes.
double doubled(double bytes) { return std::max(16.0, std::ceil(bytes / (4 * kMiB)) * 8); }

class Examiner {
 public:
  explicit Examiner(const Summary& summary) : summary_(summary) {
    // The capacity may be far under the ceiling, and then -Xmx would shrink the heap.
    const double wanted = doubled(std::max(summary.peak_heap.capacity, summary.peak_heap.before));
    larger_heap_ = format("-Xms{:.0f}m", wanted);
    if (summary.heap_ceiling > 0 && wanted * kMiB > summary.heap_ceiling)
      larger_heap_ += format(" -Xmx{:.0f}m", wanted);
  }

  std::vector<Finding> examine() && {
    find_failures();
    find_growth();
    find_overflow();
    find_needless_causes();
    find_costs();
    for (Finding& each : found_) {
      if (summary_.heap_ceiling == 0 && each.option.starts_with(larger_heap_)) {
        each.explanation += " The log does not give the heap's ceiling: if -Xmx is below this -Xms, raise it too.";
      }
    }
    std::ranges::sort(found_, {}, [](const Finding& each) { return std::pair(!each.is_serious, each.id); });
    return std::move(found_);
  }

 private:
  [[nodiscard]] Distribution pauses(FunctionRef<bool(const Group&)> is_wanted) const {
    Distribution all;
    for (const Group& group : summary_.pauses) {
      if (is_wanted(group)) all.add(group.durations);
    }
    return all;
  }
  [[nodiscard]] bool has_regions() const { return summary_.collector == "G1"; }

  void find_failures() {
    if (const uint64_t count = summary_.troubles[kConcurrentModeFailure]) {
      found_.push_back(
          {"concurrent-mode-failure", "Concurrent mode failure",
           format("In {}, the old generation filled before CMS had finished with it, and the program stopped "
                  "for a full collection. Start the cycles earlier.",
                  counted(count, "cycle")),
           "-XX:CMSInitiatingOccupancyFraction=50 -XX:+UseCMSInitiatingOccupancyOnly", true});
    }
    if (const uint64_t count = summary_.troubles[kPromotionFailure]) {
      found_.push_back({"promotion-failure", "Promotion failure",
                        format("In {}, the old generation had no room for what survived, being full or fragmented.",
                               counted(count, "young collection")),
                        larger_heap_, true});
    }
    if (const uint64_t count = summary_.troubles[kToSpaceExhausted]) {
      found_.push_back({"to-space-exhausted", "To-space exhausted",
                        format("In {}, G1 had no free region to copy live objects to.", counted(count, "pause")),
                        larger_heap_, true});
    }
    if (const uint64_t count = summary_.troubles[kFullHeap]; count >= 2) {
      found_.push_back({"heap-nearly-full", "The heap is nearly full",
                        format("{} freed less than a fifth of the heap, and left the old generation over 90% full.",
                               counted(count, "full collection")),
                        larger_heap_, true});
    }
    const Distribution fallbacks = pauses([](const Group& group) {
      return group.scope == Scope::Full &&
             (group.cause == "Allocation Failure" || group.cause == "G1 Compaction Pause");
    });
    if (has_regions() && fallbacks.count() != 0) {
      found_.push_back({"full-collections", "G1 fell back on full collections",
                        format("Marking did not free memory in time, which cost {} and {}. Start it earlier.",
                               counted(fallbacks.count(), "full collection"), describe_seconds(fallbacks.total())),
                        "-XX:InitiatingHeapOccupancyPercent=30", true});
    }
  }

  // Live data is at most what a collection of the old generation leaves. Its least value in each fifth of the last
  // run must rise, and not level off as it does after a warm-up.
  void find_growth() {
    constexpr size_t kParts = 5;
    const std::vector<Slice>& all = summary_.timeline.items();
    if (all.empty()) return;
    const std::span run(std::ranges::find(all, all.back().run, &Slice::run), all.end());
    const bool is_collected = std::ranges::any_of(run, [](const Slice& slice) { return slice.floor.has_value(); });
    struct Low {
      double bytes, time;
    };
    std::optional<Low> parts[kParts];
    const double length = run.back().start - run.front().start;
    for (const Slice& slice : run) {
      const std::optional<Change>& space = summary_.peak_old.before > 0 ? slice.old : slice.heap;
      const auto left = is_collected ? slice.floor : space.transform([](const Change& change) { return change.after; });
      if (!left || length <= 0) continue;
      const double position = std::clamp((slice.start - run.front().start) / length * kParts, 0.0, kParts - 1.0);
      std::optional<Low>& low = parts[static_cast<size_t>(position)];
      if (!low || *left < low->bytes) low = {*left, slice.start};
    }
    std::vector<Low> lows;
    for (const auto& low : parts) {
      if (low) lows.push_back(*low);
    }
    if (lows.size() < 3 || std::ranges::adjacent_find(lows, std::greater_equal(), &Low::bytes) != lows.end()) return;
    const auto slope = [&](const Low& from) {
      return (lows.back().bytes - from.bytes) / (lows.back().time - from.time);
    };
    const double first = lows.front().bytes, last = lows.back().bytes;
    if (last < (1.2 * first) + kMiB || slope(lows[lows.size() - 2]) < slope(lows.front()) / 3) return;
    const std::string rise = format("from {} to {}", describe_bytes(first), describe_bytes(last));
    found_.push_back({"old-generation-grows", "The old generation only grows",
                      is_collected
                          ? format("What its collections leave rose {}, and was still rising at the end. That may "
                                   "be a leak: compare two runs of `jmap -histo:live`.",
                                   rise)
                          : format("It rose {}, but was never collected, so this may all be garbage. "
                                   "`jcmd PID GC.run` would tell.",
                                   rise),
                      "-XX:+HeapDumpOnOutOfMemoryError", is_collected});
  }

  void find_overflow() {
    const uint64_t count = summary_.troubles[kSurvivorOverflow];
    const uint64_t young = pauses([](const Group& group) { return group.scope == Scope::Young; }).count();
    if (count == 0 || count * 10 < young) return;
    found_.push_back(
        {"survivor-overflow", "Survivor overflow",
         format("The survivor space filled in {} of {}, so objects were promoted before they had time to die. "
                "Give it more room.",
                count, counted(young, "young collection")),
         "-XX:SurvivorRatio=3"});
  }

  void find_needless_causes() {
    const Distribution asked =
        pauses([](const Group& group) { return group.scope == Scope::Full && group.cause.starts_with("System"); });
    if (asked.count() != 0) {
      found_.push_back(
          {"explicit-collections", "The program calls System.gc()",
           format("That cost {} and {}.", counted(asked.count(), "full collection"), describe_seconds(asked.total())),
           "-XX:+DisableExplicitGC"});
    }
    if (const uint64_t count =
            pauses([](const Group& group) { return group.cause == "Metadata GC Threshold"; }).count()) {
      found_.push_back(
          {"metadata-collections", "Class loading causes collections",
           format("{} came from the growth of class metadata. Raise the first threshold.", counted(count, "pause")),
           "-XX:MetaspaceSize=256m"});
    }
    const uint64_t count = pauses([](const Group& group) { return group.cause.contains("Humongous"); }).count();
    if (count != 0 && count * 10 >= summary_.all_pauses().count()) {
      found_.push_back({"humongous-allocations", "Humongous objects cause collections",
                        format("{} came from objects of half a region or more. Larger regions make them ordinary.",
                               counted(count, "pause")),
                        "-XX:G1HeapRegionSize=16m"});
    }
  }

  void find_costs() {
    constexpr double kLongPause = 0.5, kLowThroughput = 90;
    if (const auto throughput = summary_.throughput_percent();
        throughput && *throughput < kLowThroughput && summary_.all_pauses().count() >= 5) {
      const double young = pauses([](const Group& group) { return group.scope == Scope::Young; }).total();
      const bool blames_young =
          2 * young > summary_.all_pauses().total() && summary_.peak_young.capacity > 0 && !has_regions();
      found_.push_back({"low-throughput", "Collection takes much of the time",
                        format("The program stood still for {:.0f}% of the time. More room makes collections rarer.",
                               100 - *throughput),
                        blames_young ? format("{} -Xmn{:.0f}m", larger_heap_, doubled(summary_.peak_young.capacity))
                                     : larger_heap_});
    }
    if (const double longest = summary_.all_pauses().percentile(100); longest >= kLongPause) {
      found_.push_back({"long-pauses", "Long pauses", format("The longest pause took {}.", describe_seconds(longest)),
                        has_regions() ? "-XX:MaxGCPauseMillis=100" : "-XX:+UseG1GC"});
    }
  }

  const Summary& summary_;
  std::string larger_heap_;
  std::vector<Finding> found_;
};

}  // namespace

std::vector<Finding> find_problems(const Summary& summary) { return Examiner(summary).examine(); }

}  // namespace dewar::tool::gcview
