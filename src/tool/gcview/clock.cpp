#include "tool/gcview/clock.h"

#include <algorithm>
#include <utility>

namespace dewar::tool::gcview {

std::optional<double> Clock::read(const Stamp& stamp) {
  if (!stamp.uptime && !stamp.date) return std::nullopt;
  const bool is_first = !first_stamp_;
  if (is_first) first_stamp_ = stamp;
  const bool counts_uptime = first_stamp_->uptime.has_value();
  const std::optional<double> value = counts_uptime ? stamp.uptime : stamp.date;
  if (!value) return end_;

  // Threads write their lines a little out of order, which must not look like a new run.
  const double lag = latest_ - *value;
  if (offset_ && (lag > 60 || (lag > 0.05 && *value < latest_ / 2))) {
    ++run_;
    offset_.reset();
    has_start_of_run_ = is_at_zero_ = has_events_ = false;
  }
  if (!offset_) {
    const double origin = is_at_zero_ && counts_uptime ? 0 : *value;
    if (is_first && counts_uptime) start_ = end_ = origin;
    offset_ = end_ - origin;
    latest_ = *value;
  }
  latest_ = std::max(latest_, *value);
  end_ = std::max(end_, *value + *offset_);
  return *value + *offset_;
}

void Clock::note_event(std::optional<double> end) {
  end_ = std::max(end_, end.value_or(0));
  has_events_ = true;
}

void Clock::note_start_of_run() {
  if (!std::exchange(has_start_of_run_, true) && run_ == 0) start_ = 0;
}

void Clock::start_run(bool is_at_zero) {
  if (std::exchange(has_events_, false)) ++run_;
  ++announced_runs_;
  offset_.reset();
  has_start_of_run_ = true;
  is_at_zero_ = is_at_zero;
}

}  // namespace dewar::tool::gcview
