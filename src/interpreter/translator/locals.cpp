// Gives registers to the bytecode's locals.
#include "interpreter/translator/locals.h"

#include <algorithm>

#include "classfile/bytecodes.h"

namespace dewar {

Locals::Locals(const Method& method, const CodeAttribute& attribute) : register_count_(method.argument_count) {
  if (attribute.bytecode.empty()) return;
  // A long argument takes two locals but one register, so the second halves go after the arguments.
  registers_.reserve(attribute.max_locals);
  Register argument = 0;
  if (!method.is(kStatic)) registers_.push_back(argument++);
  for (const std::string_view parameter : Parameters(method.descriptor())) {
    registers_.push_back(argument++);
    if (is_wide(basic_type_of(parameter[0]))) registers_.push_back(register_count_++);
  }
  constexpr size_t kNarrowLocals = 256;
  while (registers_.size() < std::min<size_t>(attribute.max_locals, kNarrowLocals))
    registers_.push_back(register_count_++);
  if (attribute.max_locals <= kNarrowLocals) return;

  // A frame has too few registers for all 65,535 locals, but a method is too short to name more than a quarter.
  registers_.resize(attribute.max_locals);
  const Bytes code = attribute.bytecode;
  for (uint32_t index = 0; index < code.size(); index += instruction_length(code, index)) {
    if (static_cast<Bytecode>(code[index]) != Bytecode::Wide) continue;
    const uint16_t local = local_operand(&code[index]).slot;
    if (local >= kNarrowLocals && local < registers_.size() && registers_[local] == 0)
      registers_[local] = register_count_++;
  }
}

}  // namespace dewar
