// The pace of the stress modes.
#include "base/stress.h"

#include "base/options.h"

namespace dewar {

uint64_t StressSchedule::next_gap() {
  if (fired_ == 0) random_ = Random(static_cast<uint64_t>(options.StressSeed));
  ++fired_;
  // By default it fires at each of the first chances, since a run from the boot snapshot may have only a thousand. Then
  // it backs off: about 330 more times in 25,000 chances, 850 in a million and 4,800 in a billion.
  constexpr uint64_t kUnpaced = 200;
  if (options.StressRate == 0 && fired_ <= kUnpaced) return 0;
  const uint64_t paced = fired_ - kUnpaced;
  const uint64_t rate =
      options.StressRate > 0 ? static_cast<uint64_t>(options.StressRate) : 8 + ((paced * paced * paced) >> 17);
  return random_.below((2 * rate) - 1);
}

}  // namespace dewar
