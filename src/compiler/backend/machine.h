// All that the rest of the compiler asks of the folder for one processor.
//
// The graph counts on total store order. A weaker processor needs a fence before a new object is published, and
// acquiring loads in builder/late_sites.cpp.
#pragma once

#include <string>

#include "compiler/backend/registers.h"
#include "compiler/code/artefact.h"
#include "interpreter/register_code.h"

namespace dewar::compiler {

struct Allocation;
class Graph;
struct Node;

bool processor_has(CpuFeature feature);

// 0 for a scalar.
uint32_t vector_bytes(const Node& value);
// Whether arithmetic like this scalar node can be done on vectors.
bool has_vector_form(const Node& node);

// Whether the code for the node can take this input from its home.
bool is_loose(const Node& node, size_t position);
// Whether the result costs a move unless it has the first input's register.
bool overwrites_first_input(const Node& node);

// Fills in the artefact's code, relocations and maps. False if the code is too large.
bool generate_code(const Graph& graph, const Allocation& allocation, bool has_flexible_shifts, Artefact& artefact);

// Shared code. A stub that may deoptimise or collect first saves register r, as registers.h numbers it, in the word at
// `anchor - 8 * (r + 1)`, where the anchor is the address of its return address.
enum class Stub : uint8_t {
#define STUB(name) name,
#include "compiler/backend/stubs.def"
#undef STUB
  Count
};
inline constexpr const char* kStubNames[] = {
#define STUB(name) #name,
#include "compiler/backend/stubs.def"
#undef STUB
};

// Whether a value takes all 64 bits of a register or a lane.
constexpr bool is_wide(Kind kind) { return kind == Kind::Long || kind == Kind::Double || kind == Kind::Reference; }

void generate_stubs(uint8_t* start);
uintptr_t address_of_stub(Stub stub);

// Fills in the field at that address.
void apply_relocation(uintptr_t field, Symbol::Kind kind, uint32_t value);
// Inside a pause: makes a return to that address call Stub::DeoptimizeInvalidated, with a call of kReturnTrapBytes.
void trap_return(uintptr_t return_address);

// For signal handlers; `context` is a ucontext_t.
uintptr_t interrupted_pc(const void* context);
uintptr_t interrupted_stack_pointer(const void* context);
// Makes the thread resume as if it had called Stub::Deoptimize from just before that address.
void resume_in_deoptimization(void* context, uintptr_t return_address);

std::string disassemble(std::span<const uint8_t> code);

}  // namespace dewar::compiler
