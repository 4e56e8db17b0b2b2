// Frames record nothing about locks, so that locking stays cheap. But a frame must still unlock what it has locked.
#pragma once

#include <vector>

#include "interpreter/register_code.h"

namespace dewar {

// The operands of the unmatched MonitorExits ahead of the instruction that covers `pc`, innermost first.
std::vector<Register> registers_to_unlock(const Method& method, uint32_t pc);

}  // namespace dewar
