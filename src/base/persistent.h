// The globals that the boot snapshot saves and restores, byte for byte, along with the records and the heap that they
// point into. Such a variable is plain data with a constant initialiser, and points nowhere else.
#pragma once

#include <cstddef>
#include <span>

// The sanitizer's red zones would lie between the variables.
#define PERSISTENT [[gnu::section("dewar_persistent"), clang::no_sanitize("address")]] constinit

// The linker defines these.
extern std::byte persistent_start[] asm("__start_dewar_persistent");
extern std::byte persistent_end[] asm("__stop_dewar_persistent");

namespace dewar {

inline std::span<std::byte> persistent_globals() { return {persistent_start, persistent_end}; }

}  // namespace dewar
