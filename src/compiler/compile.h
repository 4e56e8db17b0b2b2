// One compilation, from register form to installed code.
#pragma once

#include "compiler/program.h"

namespace dewar::compiler {

// On the compiler's thread, whose arena it resets. A failure leaves a Trait, so that it is not tried again.
void compile(Thread& thread, Method& method, uint32_t entry_pc);
// Fills in an artefact that names its method and entry. Returns why it cannot; or nothing.
std::string_view produce(Thread& thread, Program& program, Artefact& artefact);

}  // namespace dewar::compiler
