// When code is compiled again. The rest of the policy answers the interpreter: see interpreter/transitions.h.
#pragma once

#include "compiler/traps.h"
#include "model/class.h"

namespace dewar::compiler {

// No safepoint.
void note_deoptimization(CompiledCode& code, Trap trap);
int32_t countdown_after_invalidation(const Method& method);

}  // namespace dewar::compiler
