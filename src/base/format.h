// The light half of {fmt}; format.cpp compiles the other half once.
#pragma once

#include <fmt/core.h>

namespace dewar {
using fmt::format;
}  // namespace dewar
