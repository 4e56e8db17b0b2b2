// The pace of the stress modes.
#include "base/stress.h"

#include "base/options.h"

namespace dewar {

uint64_t StressSchedule::next_gap() {
  if (fired_ == 0) random_ = Random(static_cast<uint64_t>(options.StressSeed));
  ++fired_;
  // The backing-off rate fires about 330 times in the first 25,000 chances, 850 in a million and 4,800 in a billion.
  const uint64_t rate =
      options.StressRate > 0 ? static_cast<uint64_t>(options.StressRate) : 8 + ((fired_ * fired_ * fired_) >> 17);
  return random_.below((2 * rate) - 1);
}

}  // namespace dewar
