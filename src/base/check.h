// Executable assumptions. Bad user input raises a Java error or an option error; it never reaches these.
#pragma once

#include <string_view>

namespace dewar {

#ifdef DEWAR_CHECKED
inline constexpr bool kChecked = true;
#else
inline constexpr bool kChecked = false;
#endif

// Prints the message and aborts, which makes the crash reporter add the stacks.
[[noreturn, gnu::cold]] void fatal(std::string_view message, const char* file = __builtin_FILE(),
                                   int line = __builtin_LINE());

}  // namespace dewar

#define CHECK(...) \
  (__builtin_expect(static_cast<bool>(__VA_ARGS__), 1) ? void() : ::dewar::fatal("failed: " #__VA_ARGS__))
// Evaluated in checked builds only.
#define DCHECK(...) (::dewar::kChecked ? CHECK(__VA_ARGS__) : void())
