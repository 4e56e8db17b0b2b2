#pragma once

#include "runtime/threads/thread.h"

namespace dewar {

// Brings up the VM and the class library, once the arguments are parsed. The caller becomes the main thread, and is
// Running. A failure is reported and ends the process, since a half-made VM cannot be taken down.
Thread& boot();

}  // namespace dewar
