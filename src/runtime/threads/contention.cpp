// Adding up a thread's delays.
#include "runtime/threads/contention.h"

#include <algorithm>
#include <utility>

#include "base/system.h"

namespace dewar {

void ContentionTimes::reset() {
  std::ranges::fill(nanoseconds_, 0);
  since_ = monotonic_nanoseconds();
}

int64_t ContentionTimes::milliseconds(Delay delay) const {
  if (!load_relaxed(measures_contention)) return -1;
  const int64_t in_progress = delay == delay_ ? monotonic_nanoseconds() - since_ : 0;
  return (nanoseconds_[std::to_underlying(delay)] + in_progress) / 1'000'000;
}

void ContentionTimes::close_period() {
  const int64_t now = monotonic_nanoseconds();
  nanoseconds_[std::to_underlying(delay_)] += now - std::exchange(since_, now);
}

}  // namespace dewar
