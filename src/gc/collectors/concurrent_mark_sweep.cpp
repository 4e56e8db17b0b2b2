// -XX:+UseConcMarkSweepGC: free lists, and marking by incremental update. Every reference that the program stores in an
// old object lies on a dirty card, so each young collection during the marking shades it, and remark starts with one.
#include "base/options.h"
#include "gc/concurrent_collector.h"
#include "gc/free_lists.h"

namespace dewar::gc {
namespace {

class ConcurrentMarkSweep final : public ConcurrentCollector {
 public:
  explicit ConcurrentMarkSweep(const Parts& parts)
      : ConcurrentCollector(parts, holes_), holes_(parts.spaces.old, parts.limits.slack) {}

  [[nodiscard]] Collection collection_to_end_marking() const override { return Collection::Young; }

 private:
  void prepare_young(Pause& pause) override {
    if (phase_ == Phase::Marking) pause.watch.marker = &concurrent_marker_;
    holes_.set_preferred_extent(sizing_.old_limit());
    // If the sweeper is behind, this pause finds the holes that it needs.
    const size_t needed = std::min(spaces_.young_used(), 2 * sizing_.average_promotion()) + pause.waiting;
    while (phase_ == Phase::Sweeping && holes_.room() < needed && sweep_a_piece()) {
    }
  }

  void finish_young(Pause& pause) override {
    if (has_swept_) holes_.trim(memory_to_keep(pause));
    if (pause.promotion_failed) return;
    if (pause.starts_cycle) pause.followed_by = Collection::InitialMark;
    if (pause.cause == CollectionCause::Remark) pause.followed_by = Collection::Remark;
  }

  void catch_up_with_program() override { concurrent_marker_.shade_roots(host_); }

  [[nodiscard]] std::optional<size_t> given_threshold() const override {
    if (options.CMSInitiatingOccupancyFraction < 0) return std::nullopt;
    return sizing_.old_limit() / 100 * options.CMSInitiatingOccupancyFraction;
  }

  [[nodiscard]] bool is_threshold_firm() const override { return options.UseCMSInitiatingOccupancyOnly; }

  [[nodiscard]] bool is_compaction_due() const {
    return options.UseCMSCompactAtFullCollection && sweeps_since_compaction_ >= options.CMSFullGCsBeforeCompaction;
  }

  // A full collection that only sweeps starts by scanning cards, on which no dead object may be left.
  void abandon_cycle() override {
    while (!is_compaction_due() && phase_ == Phase::Sweeping && sweep_a_piece()) {
    }
  }

  void collect_everything(Pause& pause) override {
    if (is_compaction_due() || pause.kind == Collection::FullClearingSoft) {
      sweeps_since_compaction_ = 0;
      return Collector::collect_everything(pause);
    }
    ++sweeps_since_compaction_;
    mark_and_sweep(pause);
    const size_t needed = pause.waiting != 0 ? holes_.growth_for(pause.waiting) : 0;
    if (holes_.footprint() + needed <= old_capacity()) return;
    // Only compaction can make room now. The marks are still good.
    compactor_.compact(host_, spaces_, holes_, marker_.marks(), workers_);
  }

  void mark_and_sweep(Pause& pause) {
    scavenger_.collect(host_, spaces_, references_, employ_workers(1, 0), {holes_, 0, 0});
    references_.begin(saturating_difference(limits_.maximum, holes_.used()), false);
    pause.dead = marker_.mark(host_, spaces_, references_, workers_);
    holes_.begin_sweep();
    while (sweep_a_piece()) {
    }
  }

  FreeListSpace holes_;
  int64_t sweeps_since_compaction_ = 0;
};

}  // namespace

Collector* new_concurrent_mark_sweep(const Parts& parts) { return new ConcurrentMarkSweep(parts); }

}  // namespace dewar::gc
