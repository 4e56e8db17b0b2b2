// Puts probes around a method's instructions, in a run that has them. See runtime/probes/probe.h.
#pragma once

#include "classfile/bytecodes.h"
#include "interpreter/translator/operand_stack.h"
#include "runtime/probes/library_rules.h"

namespace dewar {

class Probes {
 public:
  // `context` is a local that nothing else uses.
  Probes(Method& method, CodeBuffer& code, OperandStack& stack, Register context);

  // Each bytecode must then be translated by itself, just after step().
  [[nodiscard]] bool is_stepped() const { return is_stepped_; }

  void enter();
  void step(uint32_t bytecode_index);
  void note_call(ProbeEffect effect = ProbeEffect::None);
  void after_lock(Register object);
  void before_unlock(Register object);
  // For an instruction of Operations, which `translate` emits.
  void surround(const uint8_t* instruction, FunctionRef<void()> translate);

 private:
  using Registers = std::initializer_list<Register>;

  [[nodiscard]] Probe probe(ProbeEffect effect, ProbeRole role = ProbeRole::Other) const;
  void emit(Op op, Probe probe, Registers operands);
  void emit_noted(Op op, const Probe& probe, Registers operands);
  void keeping(size_t inputs, size_t first, size_t count, FunctionRef<void()> translate,
               FunctionRef<void(Register, Register)> afterwards);

  void access_field(Bytecode code, uint16_t index, FunctionRef<void()> translate);
  void access_element(Bytecode code, FunctionRef<void()> translate);
  void call(Bytecode code, uint16_t index, FunctionRef<void()> translate);
  void call_unsafe(const MemberConstant& member, FunctionRef<void()> translate);

  Method& method_;
  CodeBuffer& code_;
  OperandStack& stack_;
  const Register context_;
  const bool is_own_;
  const SyncTrait trait_;
  const bool is_stepped_;
  uint32_t bytecode_index_ = 0;
};

}  // namespace dewar
