// The course of a cycle, and when the next is due.
#include "gc/concurrent_collector.h"

#include "base/options.h"
#include "base/system.h"
#include "gc/root_set.h"

namespace dewar::gc {
namespace {

constexpr int kMostRemarks = 4;

}  // namespace

ConcurrentCollector::ConcurrentCollector(const Parts& parts, SweptSpace& old)
    : Collector(parts, old),
      swept_(old),
      concurrent_workers_("GC marker", composition_.concurrent_workers),
      margin_(old_capacity() / 5 * 2) {}

bool ConcurrentCollector::reserve() {
  old_allowance_ = starting_threshold();
  return Collector::reserve() && concurrent_marker_.reserve(spaces_);
}

void ConcurrentCollector::prepare(Pause& pause) {
  pause.abandons_cycle = pause.is_full() && phase_ != Phase::Idle;
  shade_classes_of_new_objects();
  if (pause.kind != Collection::Young) return;
  if (has_swept_) {
    sizing_.old_collected(cycle_time_, peak_used_, live_after_sweep_, 0);
    margin_ = std::max({2 * (peak_used_ - used_at_start_), old_capacity() / 6, margin_ / 4 * 3});
    plan_next_cycle(pause);
  }
  if (pause.cause == CollectionCause::Allocation) has_cycled_while_idle_ = false;
  const bool is_asked = pause.cause == CollectionCause::Explicit || pause.cause == CollectionCause::MetadataThreshold;
  // What is young, or promoted during a cycle, outlives it.
  pause.promotes_all = is_asked && spaces_.young_used() != 0;
  // What the last cycle has left to free will have become cheaper by the end of the next.
  const bool may_start = phase_ == Phase::Idle && (!has_more_to_free() || is_asked || losing_pauses_ >= 2);
  if (may_start && !pause.promotes_all &&
      (pause.cause == CollectionCause::Idle ? !std::exchange(has_cycled_while_idle_, true)
                                            : is_cycle_due_ || is_asked)) {
    start_cycle(pause);
  }
  prepare_young(pause);
}

void ConcurrentCollector::placed_in_old(Block block) {
  if (phase_ == Phase::Marking) new_objects_.push_back(compress(pointer_to<Object>(block.start)));
}

// They were born marked, and had no header then.
void ConcurrentCollector::shade_classes_of_new_objects() {
  if (new_objects_.empty()) return;
  ConcurrentMarker::Findings findings;
  for (const HeapReference object : std::exchange(new_objects_, {})) {
    concurrent_marker_.note_class(*expand(object)->klass(), findings);
  }
  concurrent_marker_.adopt(findings);
}

void ConcurrentCollector::start_cycle(Pause& pause) {
  pause.starts_cycle = true;
  pause.watch.marker = &concurrent_marker_;
  phase_ = Phase::Marking;
  remarks_ = 0;
  cycle_time_.start = pause.time.start;
  used_at_start_ = peak_used_ = old_.used();
  concurrent_marker_.begin(saturating_difference(limits_.maximum, old_.used()));
  swept_.allocate_black(&marker_.marks());
}

void ConcurrentCollector::collect(Pause& pause) {
  switch (pause.kind) {
    case Collection::InitialMark: concurrent_marker_.shade_roots(host_); return help_cycle(pause);
    case Collection::Remark: return remark(pause);
    case Collection::Young:
      collect_young(pause);
      losing_pauses_ = pause.is_mixed && old_.used() >= used_after_pause_ ? losing_pauses_ + 1 : 0;
      if (has_more_to_free()) peak_used_ = std::max(peak_used_, old_.used());
      plan_next_cycle(pause);
      finish_young(pause);
      has_swept_ = false;
      used_after_pause_ = old_.used();
      if (phase_ != Phase::Idle && !pause.followed_by) help_cycle(pause);
      return;
    case Collection::Full:
    case Collection::FullClearingSoft:
      if (phase_ != Phase::Idle) {
        abandon_cycle();
        concurrent_marker_.shade_overwritten(false);
        unmark_owners();
        end_cycle();
      }
      has_swept_ = false;
      collect_fully(pause);
      if (pause.cause == CollectionCause::Allocation) margin_ = std::max(margin_, old_capacity() / 2);
      return plan_next_cycle(pause);
  }
}

bool ConcurrentCollector::lacks_room(const Pause& pause) { return pause.waiting != 0 && !has_room(pause.waiting, 0); }

// Where the program outruns the cycle, it gives it part of each pause, which is far less than a full collection takes.
void ConcurrentCollector::help_cycle(Pause& pause) {
  const bool is_stuck = lacks_room(pause);
  const size_t room_at_start = saturating_difference(old_capacity(), used_at_start_);
  if (given_threshold() || (!is_stuck && old_.used() <= used_at_start_ + (room_at_start / 3))) return;
  const int64_t deadline = is_stuck ? INT64_MAX : monotonic_nanoseconds() + (limits_.pause_goal / 2);
  const auto is_late = [&] { return monotonic_nanoseconds() > deadline; };
  if (phase_ == Phase::Sweeping) {
    while (!is_late() && sweep_a_piece()) {
    }
    make_way(pause);
  } else if (concurrent_marker_.trace(employ_workers(workers_.most(), limits_.pause_goal), is_late)) {
    pause.followed_by = Collection::Remark;
  }
}

// A grey object may hide any amount of work. What does not fit the goal goes back to the background thread.
void ConcurrentCollector::remark(Pause& pause) {
  const int64_t deadline = ++remarks_ < kMostRemarks ? monotonic_nanoseconds() + (limits_.pause_goal / 2) : INT64_MAX;
  catch_up_with_program();
  concurrent_marker_.shade_active_owners(host_);
  Workers& workers = employ_workers(workers_.most(), remarks_ > 1 ? limits_.pause_goal : 0);
  if (!concurrent_marker_.trace(workers, [&] { return monotonic_nanoseconds() > deadline; })) return;
  concurrent_marker_.shade_overwritten(false);
  pause.dead = concurrent_marker_.finish();
  spaces_.old.hide_unmarked(&marker_.marks());
  peak_used_ = std::max(peak_used_, old_.used());
  swept_.begin_sweep();
  phase_ = Phase::Sweeping;
  if (lacks_room(pause)) help_cycle(pause);
}

bool ConcurrentCollector::advance(FunctionRef<bool()> must_stop) {
  if (phase_ == Phase::Marking) return concurrent_marker_.trace(concurrent_workers_, must_stop);
  while (sweep_a_piece()) {
    if (must_stop()) return false;
  }
  end_cycle();
  has_swept_ = true;
  cycle_time_.end = monotonic_nanoseconds();
  live_after_sweep_ = saturating_difference(old_.used(), garbage_left());
  return true;
}

bool ConcurrentCollector::sweep_a_piece() { return swept_.sweep(marker_.marks()); }

void ConcurrentCollector::end_cycle() {
  swept_.allocate_black(nullptr);
  spaces_.old.hide_unmarked(nullptr);
  concurrent_marker_.clear();
  phase_ = Phase::Idle;
}

size_t ConcurrentCollector::starting_threshold() const {
  const std::optional<size_t> given = given_threshold();
  if (given && is_threshold_firm()) return *given;
  const size_t live = sizing_.live_bytes();
  const size_t earliest = live + (saturating_difference(old_capacity(), live) / 8);
  return std::min(given.value_or(sizing_.old_limit()),
                  std::max(saturating_difference(old_capacity(), margin_), earliest));
}

void ConcurrentCollector::plan_next_cycle(const Pause& pause) {
  const size_t threshold = starting_threshold();
  const size_t coming = (is_large(pause.waiting) ? pause.waiting : 0) +
                        (given_threshold() && is_threshold_firm() ? 0 : sizing_.average_promotion());
  is_cycle_due_ = options.StressGC || old_.used() + coming > threshold;
  // Beyond the threshold, large objects bring on young collections as if they had filled Eden.
  old_allowance_ = std::max(threshold, old_.used() + std::max(sizing_.eden_size(), pause.waiting));
}

size_t ConcurrentCollector::memory_to_keep(const Pause& pause) const {
  return pause.cause == CollectionCause::Idle ? 0 : std::max(sizing_.old_limit(), old_allowance_);
}

}  // namespace dewar::gc
