// Translates the bytecodes that do not transfer control within the method.
#pragma once

#include "classfile/bytecodes.h"
#include "interpreter/translator/operand_stack.h"
#include "model/known.h"

namespace dewar {

constexpr int operator-(Bytecode code, Bytecode first) { return static_cast<int>(code) - static_cast<int>(first); }
constexpr bool is_between(Bytecode code, Bytecode first, Bytecode last) { return first <= code && code <= last; }

inline bool is_object_constructor(std::string_view owner, const MemberConstant& member) {
  return member.name == "<init>" && member.descriptor == "()V" && owner == name_of(KnownClass::Object);
}

class Operations {
 public:
  Operations(const Method& method, CodeBuffer& code, OperandStack& stack)
      : image_(*method.holder->image), code_(code), stack_(stack) {}

  // `at` is any instruction but a branch, a return, `athrow`, or one that names a local.
  void translate(const uint8_t* at);
  // Cuts the int on top of the stack down to that type, unless it is known to fit.
  void narrow(BasicType type);

 private:
  void load_constant(uint16_t index);
  void arithmetic(Bytecode code);
  bool with_immediate(Op op, Op immediate_op);
  void access_field(Bytecode code, uint16_t index);
  void invoke(Bytecode code, uint16_t index);
  [[nodiscard]] Op call_op(Bytecode code, const MemberConstant& member) const;
  void emit_with_site(Op op, size_t input_count, uint16_t constant_index, BasicType range = BasicType::Int);

  const ClassImage& image_;
  CodeBuffer& code_;
  OperandStack& stack_;
};

}  // namespace dewar
