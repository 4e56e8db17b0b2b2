// How long threads spend blocked and waiting. It is measured only while the Thread bean asks for it.
#pragma once

#include <cstdint>

#include "base/atomics.h"

namespace dewar {

inline constinit bool measures_contention = false;

enum class Delay : uint8_t { None, Blocked, Waiting };

// One thread's. It changes along with the thread's status, and others read it inside a pause.
class ContentionTimes {
 public:
  void change_to(Delay delay) {
    if (load_relaxed(measures_contention)) [[unlikely]]
      close_period();
    delay_ = delay;
  }
  void reset();
  // With the period in progress; -1 if nothing is measured.
  [[nodiscard]] int64_t milliseconds(Delay delay) const;

 private:
  void close_period();

  Delay delay_ = Delay::None;
  int64_t since_ = 0;
  int64_t nanoseconds_[3] = {};
};

}  // namespace dewar
