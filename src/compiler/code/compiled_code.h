// The record of installed code.
#pragma once

#include "compiler/code/artefact.h"
#include "compiler/code/code_heap.h"
#include "compiler/code/frame_map.h"

namespace dewar {
namespace compiler {

// An assumption that this run can break. It is on the list of its class (Class::dependents), or on one that
// call sites share.
struct Dependency {
  Assumption::Kind kind;
  uint16_t call_site_list;
  Near<CompiledCode> code;
  Near<Dependency> next;
  Near<Class> klass;
  Near<Method> method;
  Near<Root> call_site;
  Near<Root> target;
};

// One that was made for the code, in the arena of the class's owner.
struct OwnRoot {
  Near<Root> root;
  Near<Class> keeper;
};

}  // namespace compiler

// Its arrays follow it, in the same block.
struct CompiledCode {
  enum class State : uint8_t {
    Current,
    Superseded,  // Nothing enters it, but its frames may finish.
    Invalid,     // Its frames deoptimise as soon as they are returned to.
  };

  Near<Method> method;
  uint32_t entry_pc;
  uint32_t start;
  uint32_t code_bytes;
  uint32_t record_bytes;
  uint32_t frame_bytes;
  uint32_t deoptimizations = 0;
  uint32_t position = 0;  // In the list of all code.
  compiler::Effort effort;
  State state = State::Current;
  bool is_stale = false;  // It deoptimises so often that it should be compiled again.
  bool is_on_stack = false;
  uint8_t overflows = 0;  // Of the slow count in full code.
  NearSpan<compiler::ExitEntry> exits;
  NearSpan<uint32_t> map_symbols;
  NearSpan<compiler::Dependency> dependencies;
  NearSpan<Near<Class>> mortal_classes;
  NearSpan<compiler::OwnRoot> own_roots;
  const uint8_t* maps = nullptr;

  // Null if no exit has that address.
  [[nodiscard]] const compiler::ExitEntry* find_exit(uintptr_t return_address) const;
  [[nodiscard]] compiler::ExitMap exit_at(uintptr_t return_address) const;
  [[nodiscard]] compiler::FrameMap frame_at(uint32_t offset) const { return compiler::FrameMap(&maps[offset]); }
  // Stored code may have inlined a method that this run has not translated yet.
  [[nodiscard]] Method* method_of(const compiler::FrameMap& frame) const {
    auto* inlined = pointer_to<Method>(map_symbols[frame.method_symbol]);
    if (load_acquire(inlined->code) == nullptr) translate(*inlined);
    return inlined;
  }
};

namespace compiler {

inline Near<CompiledCode>& index_entry(uintptr_t address) {
  return pointer_to<Near<CompiledCode>>(kCodeIndexRegion.start)[(address - kCodeRegion.start) / kCodeGranule];
}
// Null for an address in a stub, or outside compiled code.
inline CompiledCode* code_at(uintptr_t address) {
  return kMachineCodeRegion.contains(address) ? index_entry(address).get() : nullptr;
}

}  // namespace compiler
}  // namespace dewar
