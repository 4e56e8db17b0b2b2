// What options ask to be told about compilations and their code.
#pragma once

#include <string>

#include "base/function_ref.h"
#include "model/class.h"

namespace dewar::compiler {

std::string title_of(const Method& method, uint32_t entry_pc);
// Of one that began at that time on the monotonic clock.
void report_compilation(const Method& method, uint32_t entry_pc, int64_t start, FunctionRef<std::string()> outcome);
// Of newly installed code.
void show_code(const CompiledCode& code);

}  // namespace dewar::compiler
