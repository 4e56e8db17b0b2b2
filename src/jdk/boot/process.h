// Leaving, through the hook that a program which embeds the VM may give.
#pragma once

#include "base/process_hooks.h"
#include "base/system.h"

namespace dewar {

struct Thread;

inline void print_output(std::string_view text) { write_output(text); }
inline void print_error(std::string_view text) { write_error(text); }

// Runtime.halt(). Called Running.
[[noreturn]] void halt(Thread& thread, int status);

}  // namespace dewar
