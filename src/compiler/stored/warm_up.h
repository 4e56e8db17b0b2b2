// A method's first calls: its stored code is tried, and one that has none is noted for the writer once it is warm.
#pragma once

#include <optional>

#include "compiler/traps.h"
#include "model/class.h"
#include "runtime/threads/thread.h"

namespace dewar::compiler {

// These two may load classes, and leave what Thread.stop throws pending.

// The countdown has run out. Sets it anew and returns true, unless the method has had `threshold` calls without code.
bool continue_warm_up(Thread& thread, Method& method, int32_t threshold);
// A loop without code has been sampled, after that many earlier samples. True if it has code now.
bool warm_up_loop(Thread& thread, Method& method, uint32_t pc, uint32_t samples);

// The code has made its heat overflow. Nothing if the compiler should now do better; else whether a frame of this code
// has better code to move to. May reach a safepoint.
std::optional<bool> use_stored_full_code(Thread& thread, const CompiledCode& code);

// This run has had to ask for a loop's compilation.
void want_stored_loop(Method& method, uint32_t pc);
void note_stored_deoptimization(const CompiledCode& code, Trap trap);

}  // namespace dewar::compiler
