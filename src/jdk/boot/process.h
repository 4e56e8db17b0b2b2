// The VM's end. Both are called Running.
#pragma once

#include "base/process_hooks.h"

namespace dewar {

struct Thread;

// Tells agents, stops every other thread for good, and leaves the files as they are to stay.
void wind_down(Thread& thread);
// Runtime.halt(). It leaves through the hook that a program which embeds the VM may give.
[[noreturn]] void halt(Thread& thread, int status);

}  // namespace dewar
