// How hard a compilation tries. A method that stays hot goes through all three, in order.
#pragma once

#include <cstdint>
#include <string_view>

namespace dewar::compiler {

enum class Effort : uint8_t {
  Quick,      // From what the interpreter has seen. The code measures only its own heat.
  Profiling,  // The same, but inlining further, and counting blocks and classes. The code is short-lived.
  Full,       // From those counts.
};

constexpr std::string_view name_of(Effort effort) {
  constexpr std::string_view kNames[] = {"quick", "profiling", "full"};
  return kNames[static_cast<size_t>(effort)];
}

}  // namespace dewar::compiler
