#pragma once

#include "base/random.h"

namespace dewar {

// Paces a stress mode from -XX:StressSeed and -XX:StressRate. With no rate the gaps start short and lengthen, so
// hello world fires hundreds of times and a long program still finishes.
class StressSchedule {
 public:
  // How many chances to let pass before firing again. Not thread-safe.
  uint64_t next_gap();

 private:
  Random random_;
  uint64_t fired_ = 0;
};

}  // namespace dewar
