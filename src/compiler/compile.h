// One compilation, from register form to installed code.
#pragma once

#include "model/class.h"
#include "runtime/threads/thread.h"

namespace dewar::compiler {

// On the compiler's thread, in its arena. A method that cannot be compiled is marked kExcluded.
void compile(Thread& thread, Method& method, uint32_t entry_pc);

}  // namespace dewar::compiler
