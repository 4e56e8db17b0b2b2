#include "tool/gcview/units.h"

#include "base/format.h"
#include "base/sizes.h"

namespace dewar::tool::gcview {

std::string describe_bytes(double bytes) {
  size_t power = 0;
  for (; bytes >= 1000 && power < 4; ++power) bytes /= kKiB;
  return format("{:.{}f} {}B", bytes, bytes < 100 && power > 0 ? 1 : 0,
                std::string_view(" KMGT").substr(power, power > 0 ? 1 : 0));
}

std::string describe_seconds(double seconds) {
  if (seconds >= 7200) return format("{:.1f} h", seconds / 3600);
  const double value = seconds < 1 ? seconds * 1e3 : seconds;
  return format("{:.{}f} {}", value, value < 10 ? 2 : value < 100 ? 1 : 0, seconds < 1 ? "ms" : "s");
}

}  // namespace dewar::tool::gcview
