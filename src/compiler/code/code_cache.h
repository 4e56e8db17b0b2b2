// All installed code: installing it, finding it, invalidating it and freeing it.
#pragma once

#include <expected>

#include "compiler/code/compiled_code.h"

namespace dewar::compiler {

enum class InstallFailure : uint8_t { Outdated, NoRoom };

// For any kind but CallSiteTarget.
bool holds_now(const Assumption& assumption);

// Checks the assumptions, applies the relocations, and makes the code the one that its method or loop runs. The caller
// is Running; no safepoint.
std::expected<CompiledCode*, InstallFailure> install(const Artefact& artefact);

// The current code for a method's entry or for one of its loops, or null.
CompiledCode* find_code(const Method& method, uint32_t entry_pc);

// Each invalidates the code that assumed otherwise: after the class is defined, or the call site's target is set.
void invalidate_for_subclass(Thread& thread, const Class& klass);
void invalidate_for_target(Thread& thread, Object* call_site);
// Invalidates the code of the thread's newest compiled frame, if it has one.
void invalidate_newest_frame(Thread& thread);
// Frees the code that is neither current nor on a stack, if there is at least that much.
void sweep_code(Thread& thread, size_t least_bytes);
// Inside a pause.
void free_code_of(FunctionRef<bool(const Class&)> is_dead);
// Inside a pause, once these have been redefined. The count tells a compilation that was under way that it is stale.
void invalidate_code_holding(std::span<Method* const> methods);
uint32_t redefinition_count();

// From an installation that found no room until an eighth of the cache is free. Compiling would be in vain meanwhile.
bool is_code_cache_full();
size_t used_code_bytes();
size_t committed_code_bytes();

}  // namespace dewar::compiler
