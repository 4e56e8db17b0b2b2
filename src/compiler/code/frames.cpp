// Compiled frames, for the runtime's walker and signal handlers. A frame's anchor is the address of the word that
// holds the return address into it; the frame lies just above that.
#include <algorithm>
#include <csignal>

#include "base/format.h"
#include "compiler/backend/machine.h"
#include "compiler/code/compiled_code.h"
#include "runtime/upcalls.h"

namespace dewar {

using compiler::ExitEntry;
using compiler::ExitMap;

const ExitEntry* CompiledCode::find_exit(uintptr_t return_address) const {
  const uintptr_t offset = return_address - start;
  const ExitEntry* found = std::ranges::lower_bound(exits, offset, {}, &ExitEntry::return_offset);
  return found != exits.end() && found->return_offset == offset ? found : nullptr;
}

ExitMap CompiledCode::exit_at(uintptr_t return_address) const {
  const ExitEntry* exit = find_exit(return_address);
  CHECK(exit != nullptr);
  return ExitMap(&maps[exit->map_offset]);
}

namespace {

ExitMap exit_of(const CompiledFrame& frame) { return frame.code->exit_at(*pointer_to<uintptr_t>(frame.anchor)); }

}  // namespace

bool identify(CompiledFrame& frame) {
  frame.code = compiler::code_at(*pointer_to<uintptr_t>(frame.anchor));
  return frame.code != nullptr;
}

uintptr_t caller_anchor(const CompiledFrame& frame) {
  return frame.anchor + sizeof(uintptr_t) + frame.code->frame_bytes;
}

bool visit_methods(const CompiledFrame& frame, FunctionRef<bool(const JavaFrame&)> visit) {
  for (uint32_t offset = exit_of(frame).frame_offset; offset != 0;) {
    const compiler::FrameMap map = frame.code->frame_at(offset);
    Method* method = frame.code->method_of(map);
    if (!visit({method, method->code->bytecode_index(map.pc), true})) return false;
    offset = map.caller_offset;
  }
  return true;
}

void visit_references(const CompiledFrame& frame, RootVisitor visit) {
  compiler::MapReader places = exit_of(frame).rest;
  for (uint64_t count = places.number(); count > 0; --count) {
    visit(compiler::slot_at(frame.anchor, places.number()).reference());
  }
}

void visit_owners(const CompiledFrame& frame, FunctionRef<void(Owner&)> visit) {
  for (const Class* klass : frame.code->mortal_classes) visit(*klass->owner);
}

// Any access that may fault has an exit. The interpreter then runs its instruction, and throws.
bool handle_compiled_fault(Thread& /*thread*/, int signal, void* address, void* context) {
  const uintptr_t pc = compiler::interrupted_pc(context);
  const CompiledCode* code = compiler::code_at(pc);
  if (code == nullptr || code->find_exit(compiler::fault_exit_of(pc)) == nullptr) return false;
  if (signal != SIGBUS && (signal != SIGSEGV || address_of(address) >= kPageSize)) return false;
  compiler::resume_in_deoptimization(context, compiler::fault_exit_of(pc));
  return true;
}

std::string describe_compiled_fault(Thread* thread, void* context) {
  const uintptr_t pc = compiler::interrupted_pc(context);
  if (compiler::kStubRegion.contains(pc)) return format("a stub of compiled code, at {:#x}", pc);
  const CompiledCode* code = compiler::code_at(pc);
  if (code == nullptr) return {};
  if (thread != nullptr) thread->compiled_anchor = compiler::interrupted_stack_pointer(context) + code->frame_bytes;
  return format("compiled code of {}, at {:#x} (+{:#x})", qualified_name(*code->method), pc, pc - code->start);
}

}  // namespace dewar
