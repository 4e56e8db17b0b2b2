// Redirecting a thread that is inside compiled code.
#include <ucontext.h>

#include <cstring>

#include "compiler/backend/machine.h"

namespace dewar::compiler {
namespace {

const greg_t* registers_of(const void* context) { return static_cast<const ucontext_t*>(context)->uc_mcontext.gregs; }

}  // namespace

void apply_relocation(uintptr_t field, Symbol::Kind kind, uint32_t value) {
  if (kind == Symbol::Kind::Stub) value -= static_cast<uint32_t>(field + sizeof value);
  std::memcpy(pointer_to<void>(field), &value, sizeof value);
}

void trap_return(uintptr_t return_address) {
  constexpr uint8_t kCall = 0xe8;
  const auto distance =
      static_cast<uint32_t>(address_of_stub(Stub::DeoptimizeInvalidated) - (return_address + kReturnTrapBytes));
  *pointer_to<uint8_t>(return_address) = kCall;
  std::memcpy(pointer_to<void>(return_address + 1), &distance, sizeof distance);
}

uintptr_t interrupted_pc(const void* context) { return registers_of(context)[REG_RIP]; }
uintptr_t interrupted_stack_pointer(const void* context) { return registers_of(context)[REG_RSP]; }

// The word below the stack pointer is in the red zone, which the signal's own frame skips.
void resume_in_deoptimization(void* context, uintptr_t return_address) {
  greg_t* registers = static_cast<ucontext_t*>(context)->uc_mcontext.gregs;
  registers[REG_RSP] -= sizeof return_address;
  *pointer_to<uintptr_t>(registers[REG_RSP]) = return_address;
  registers[REG_RIP] = static_cast<greg_t>(address_of_stub(Stub::Deoptimize));
}

}  // namespace dewar::compiler
