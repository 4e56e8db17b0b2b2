#pragma once

#include <string_view>

namespace dewar {

inline constexpr std::string_view kUnsafe = "jdk/internal/misc/Unsafe";

}  // namespace dewar
