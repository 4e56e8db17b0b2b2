// The end of a VM that has found a fault in itself.
#include "base/check.h"

#include <cstdlib>

#include "base/format.h"
#include "base/system.h"

namespace dewar {

void fatal(std::string_view message, const char* file, int line) {
  // No allocation: the allocator may be what failed.
  char place[256];
  write_error({place, fmt::format_to_n(place, sizeof place, "Dewar: internal error at {}:{}: ", file, line).out});
  write_error(message);
  write_error("\n");
  std::abort();
}

}  // namespace dewar
