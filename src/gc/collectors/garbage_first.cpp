// -XX:+UseG1GC: regions, and marking of a snapshot. After a cycle, young collections are mixed: each also empties as
// many of the emptiest regions as the pause goal allows.
#include "base/options.h"
#include "gc/concurrent_collector.h"

namespace dewar::gc {
namespace {

constexpr uint64_t kStressedPausesPerFailure = 3;

class GarbageFirst final : public ConcurrentCollector {
 public:
  explicit GarbageFirst(const Parts& parts)
      : ConcurrentCollector(parts, regions_), regions_(parts.spaces.old, parts.limits.region_size) {}

  [[nodiscard]] bool has_more_to_free() const override { return phase_ != Phase::Idle || regions_.has_candidates(); }
  [[nodiscard]] size_t humongous_bytes() const override { return regions_.humongous_bytes(); }

 private:
  void prepare_young(Pause& pause) override {
    if (pause.starts_cycle) regions_.drop_candidates();
    if (phase_ == Phase::Idle) pause.is_mixed = condemn_regions(pause.cause == CollectionCause::Idle);
    if (pause.is_mixed) {
      pause.predicted_old_work = limits_.pause_goal;
      const bool is_made_to_fail = options.StressGC && ++stressed_pauses_ % kStressedPausesPerFailure == 0;
      regions_.set_evacuation_limit(is_made_to_fail ? regions_.footprint() : limits_.maximum);
    }
    regions_.suspect_humongous_arrays();
    if (regions_.has_any_interest()) pause.watch.regions = &regions_;
  }

  // It takes up to twice the goal to free more than it is likely to promote, or the old space might never shrink.
  bool condemn_regions(bool is_idle) {
    constexpr int kIdleGoals = 10;
    int64_t time_left =
        (limits_.pause_goal * (is_idle ? kIdleGoals : 1)) - sizing_.predicted().young_pause(spaces_.eden.used());
    size_t freed = 0;
    size_t footprint = regions_.footprint() + sizing_.average_promotion();  // At its peak.
    while (regions_.has_candidates()) {
      const size_t live = regions_.live_in_next_candidate();
      time_left -= sizing_.predicted().copying(live, 0);
      if (freed != 0 && time_left < (freed > sizing_.average_promotion() ? 0 : -limits_.pause_goal)) break;
      footprint += live;
      if (freed != 0 && footprint > limits_.maximum) break;
      const std::optional<size_t> cards = regions_.condemn_next_candidate(spaces_.young_used());
      if (!cards) break;
      time_left -= sizing_.predicted().copying(0, *cards);
      freed += limits_.region_size - live;
    }
    return freed != 0;
  }

  void finish_young(Pause& pause) override {
    regions_.trim(memory_to_keep(pause));
    if (!pause.starts_cycle) return;
    concurrent_marker_.shade_roots(host_);
    concurrent_marker_.shade_overwritten(true);
    regions_.begin_marking();
  }

  [[nodiscard]] std::optional<size_t> given_threshold() const override {
    if (options.InitiatingHeapOccupancyPercent < 0) return std::nullopt;
    return limits_.maximum / 100 * options.InitiatingHeapOccupancyPercent;
  }
  [[nodiscard]] size_t garbage_left() const override { return regions_.garbage_in_candidates(); }

  RegionSpace regions_;
  uint64_t stressed_pauses_ = 0;  // Mixed ones.
};

}  // namespace

Collector* new_garbage_first(const Parts& parts) { return new GarbageFirst(parts); }

}  // namespace dewar::gc
