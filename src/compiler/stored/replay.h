// Asks this run the questions that a stored version's code rests on, and installs the code if all answers are the same.
#pragma once

#include "model/class.h"
#include "runtime/threads/thread.h"

namespace dewar::compiler {

enum class ReplayOutcome : uint8_t {
  Installed,
  NotYet,   // A question has no answer so far.
  Refused,  // An answer differs.
};

// On a thread that is running the method. It may load classes; what Thread.stop throws meanwhile is left pending.
ReplayOutcome replay(Thread& thread, Method& method, Bytes version);

}  // namespace dewar::compiler
