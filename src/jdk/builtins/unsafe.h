#pragma once

#include <string_view>

namespace dewar {

inline constexpr std::string_view kUnsafe = "jdk/internal/misc/Unsafe";

void register_unsafe_memory_builtins();

}  // namespace dewar
