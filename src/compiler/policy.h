// When code is compiled again. The rest of the policy answers the interpreter: see interpreter/transitions.h.
#pragma once

#include "compiler/effort.h"
#include "compiler/traps.h"
#include "model/class.h"
#include "runtime/threads/thread.h"

namespace dewar::compiler {

// No safepoint.
void note_deoptimization(CompiledCode& code, Trap trap);

// How much of 65536 a call, and a turn of a loop, add to Method::heat in code of this effort; 0 if nothing.
uint16_t heat_of_call(Effort effort);
uint16_t heat_of_turn(Effort effort);
// What a profile has not seen in this many chances is taken not to happen.
float conclusive_chances();
// Whether full code for the method may still give way to a further round of profiling.
bool may_profile_again(const Method& method);
// The code has made its method's heat overflow. Returns whether there is better code for its frame to move to.
bool note_heat(Thread& thread, CompiledCode& code);

int32_t countdown_after_invalidation(const Method& method);

}  // namespace dewar::compiler
