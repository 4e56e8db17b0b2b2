// The operand stack at translation time. A value is a constant or names a register, so loads, constants and stack
// shuffles emit nothing. Between blocks, each value sits in the temporary that its Numbering gives it.
#pragma once

#include "interpreter/translator/code_buffer.h"

namespace dewar {

struct StackValue {
  Kind kind = Kind::None;
  bool is_constant = false;
  BasicType range = BasicType::Int;  // An int is known to fit this type.
  Register place = 0;
  uint32_t subroutine = 0;  // If it is a return address: of which.
  int64_t bits = 0;

  [[nodiscard]] bool is_wide() const { return kind == Kind::Long || kind == Kind::Double; }
  [[nodiscard]] bool is_small_constant() const { return is_constant && bits == static_cast<int32_t>(bits); }
};

// Of the five kinds, in the order in which ops.def and the bytecodes list them.
constexpr int position_of(Kind kind) {
  return static_cast<int>(std::string_view("IJFDA").find(static_cast<char>(kind)));
}

// A stack map may give an operand the type `top`, so one path can bring a long where another brings two ints. Such
// operands are never used, but those above them are, and only their slots are the same on every path.
enum class Numbering : uint8_t { ByValue, BySlot };

class OperandStack {
 public:
  OperandStack(CodeBuffer& code, uint32_t local_count, uint32_t max_stack, Numbering numbering);

  [[nodiscard]] uint32_t register_count() const { return register_count_; }
  [[nodiscard]] Numbering numbering() const { return numbering_; }
  [[nodiscard]] size_t size() const { return values_.size(); }
  [[nodiscard]] const std::vector<StackValue>& values() const { return values_; }
  [[nodiscard]] const StackValue& peek(size_t depth = 0) const { return values_[size() - 1 - depth]; }
  // Starts a block with what settle() left at the end of another.
  void restart(const std::vector<StackValue>& values);

  void push(const StackValue& value);
  void push_constant(Kind kind, int64_t bits) { push({.kind = kind, .is_constant = true, .bits = bits}); }
  StackValue pop();
  void drop(size_t count);
  // The register of a value, which stays on the stack. A constant is loaded into one.
  Register in_register(size_t depth);

  // Emits an instruction whose inputs are the top `input_count` values, and pushes its result. The caller appends
  // any further operands.
  void emit(Op op, size_t input_count, BasicType range = BasicType::Int);
  void emit_call(Op op, Unit site, size_t argument_count, BasicType result);

  // How many values make up that many of the specification's slots, below the top `skipped` values.
  [[nodiscard]] size_t values_in(size_t slots, size_t skipped = 0) const;
  void duplicate(size_t slots, size_t below_slots);
  void swap();

  void store_local(Register local);
  // Call before the local is written: values that name it get a copy.
  void detach(Register local);
  // Puts all but the top `kept` values where the next block expects them. The kept ones stay valid.
  void settle(size_t kept = 0);

 private:
  static constexpr uint32_t kNoResult = UINT32_MAX;

  [[nodiscard]] size_t width_of(const StackValue& value) const {
    return numbering_ == Numbering::BySlot && value.is_wide() ? 2 : 1;
  }
  Register temporary(size_t position);
  Register free_temporary(size_t from);
  void push_result(Kind kind, Register place, BasicType range, uint32_t result_unit);
  void emit_copy(Register to, const StackValue& value);
  void move(size_t position, Register to);

  CodeBuffer& code_;
  uint32_t local_count_;
  uint32_t register_count_;
  Numbering numbering_;
  std::vector<StackValue> values_;
  std::vector<Register> arguments_;  // A call may name more than the 255 that a method can take; it then fails to link.
  std::vector<uint32_t> uses_;       // How many values name each register.
  // The last instruction that had a result, so that a store to a local can take its place.
  uint32_t result_unit_ = kNoResult;
  uint32_t result_pc_ = 0;
};

}  // namespace dewar
