// The compiler's thread, and the requests that wait for it.
#pragma once

#include "compiler/code/artefact.h"
#include "runtime/threads/thread.h"

namespace dewar::compiler {

// Repeating a request makes it more urgent. No safepoint.
void request_compilation(Method& method, uint32_t entry_pc);
// Until no such request is left.
void wait_for_compilation(Thread& thread, const Method& method, uint32_t entry_pc);
// Inside a pause.
void drop_requests(FunctionRef<bool(const Class&)> is_dead);

uint64_t compilation_count();
int64_t compilation_nanoseconds();

}  // namespace dewar::compiler
