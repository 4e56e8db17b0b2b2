// One compilation, from register form to installed code.
#pragma once

#include "compiler/program.h"

namespace dewar::compiler {

// On the compiler's thread, in its arena. A method that cannot be compiled is marked kExcluded.
void compile(Thread& thread, Method& method, uint32_t entry_pc);
// Fills in an artefact that names its method and entry. Returns why it cannot; or nothing.
std::string_view produce(Thread& thread, Program& program, Artefact& artefact);

std::string title_of(const Method& method, uint32_t entry_pc);
// Tells the tools that options ask for of newly installed code.
void show_code(const CompiledCode& code);

}  // namespace dewar::compiler
