// Leaving, through the hook that a program which embeds the VM may give.
#pragma once

#include "base/process_hooks.h"

namespace dewar {

struct Thread;

// Runtime.halt(). Called Running.
[[noreturn]] void halt(Thread& thread, int status);

}  // namespace dewar
