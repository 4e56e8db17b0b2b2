#include "base/calendar.h"

#include <ctime>

#include "base/format.h"
#include "base/system.h"

namespace dewar {

constexpr int64_t kMillisecond = 1'000'000;

std::string format_time(int64_t wall_nanoseconds, const char* pattern, bool utc) {
  const time_t seconds = wall_nanoseconds / (1000 * kMillisecond);
  tm parts{};
  (utc ? gmtime_r : localtime_r)(&seconds, &parts);
  char text[64];
  return {text, strftime(text, sizeof text, pattern, &parts)};
}

std::string iso_time(bool utc) {
  const int64_t now = wall_clock_nanoseconds();
  return format("{}.{:03}{}", format_time(now, "%FT%T", utc), now / kMillisecond % 1000, format_time(now, "%z", utc));
}

}  // namespace dewar
