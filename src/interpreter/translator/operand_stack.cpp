// The operand stack at translation time.
#include "interpreter/translator/operand_stack.h"

#include <algorithm>

namespace dewar {

OperandStack::OperandStack(CodeBuffer& code, uint32_t local_count, uint32_t max_stack, Numbering numbering)
    : code_(code),
      local_count_(local_count),
      register_count_(local_count + 1),
      numbering_(numbering),
      uses_(local_count + (2 * max_stack) + 2) {
  values_.reserve(max_stack);
}

void OperandStack::restart(const std::vector<StackValue>& values) {
  drop(size());
  size_t number = 0;
  for (const StackValue& value : values) {
    push({.kind = value.kind, .place = temporary(number), .subroutine = value.subroutine});
    number += width_of(value);
  }
  result_unit_ = kNoResult;
}

void OperandStack::push(const StackValue& value) {
  if (!value.is_constant) ++uses_[value.place];
  values_.push_back(value);
}

StackValue OperandStack::pop() {
  const StackValue value = values_.back();
  values_.pop_back();
  if (!value.is_constant) --uses_[value.place];
  return value;
}

void OperandStack::drop(size_t count) {
  for (; count > 0; --count) pop();
}

// Past 65,535 the number wraps, and publish() then refuses the method.
Register OperandStack::temporary(size_t position) {
  const auto index = static_cast<uint32_t>(local_count_ + position);
  register_count_ = std::max(register_count_, index + 1);
  if (index >= uses_.size()) uses_.resize(index + 1);
  return static_cast<Register>(index);
}

Register OperandStack::free_temporary(size_t from) {
  while (uses_[temporary(from)] != 0 && register_count_ <= UINT16_MAX) ++from;
  return temporary(from);
}

void OperandStack::emit_copy(Register to, const StackValue& value) {
  if (!value.is_constant) {
    if (to != value.place) code_.emit(Op::MoveInt + position_of(value.kind), {to, value.place});
    return;
  }
  code_.emit(Op::ConstantInt + position_of(value.kind), {to});
  if (value.kind != Kind::Reference) code_.append_word(static_cast<uint32_t>(value.bits));
  if (value.is_wide()) code_.append_word(static_cast<uint32_t>(value.bits >> 32));
}

void OperandStack::move(size_t position, Register to) {
  StackValue& value = values_[position];
  emit_copy(to, value);
  if (!value.is_constant) --uses_[value.place];
  value.is_constant = false;
  value.place = to;
  ++uses_[to];
}

Register OperandStack::in_register(size_t depth) {
  const size_t position = size() - 1 - depth;
  if (values_[position].is_constant) move(position, free_temporary(position));
  return values_[position].place;
}

void OperandStack::push_result(Kind kind, Register place, BasicType range, uint32_t result_unit) {
  push({.kind = kind, .range = range, .place = place});
  result_unit_ = result_unit;
  result_pc_ = code_.instruction_pc();
}

void OperandStack::emit(Op op, size_t input_count, BasicType range) {
  Register inputs[3];
  for (size_t index = 0; index < input_count; ++index) inputs[index] = in_register(input_count - 1 - index);
  drop(input_count);
  code_.emit(op);
  const auto kind = static_cast<Kind>(info_of(op).result);
  if (kind != Kind::None) {
    const Register result = free_temporary(size());
    push_result(kind, result, range, code_.pc());
    code_.append(result);
  }
  for (size_t index = 0; index < input_count; ++index) code_.append(inputs[index]);
}

void OperandStack::emit_call(Op op, Unit site, size_t argument_count, BasicType result) {
  arguments_.resize(argument_count);
  for (size_t index = 0; index < argument_count; ++index) arguments_[index] = in_register(argument_count - 1 - index);
  drop(argument_count);
  code_.emit_call(op, site, arguments_);
  const Register place = free_temporary(size());
  if (result != BasicType::Void) push_result(kind_of(result), place, result, code_.pc());
  code_.append(place);
}

size_t OperandStack::values_in(size_t slots, size_t skipped) const {
  size_t count = 0;
  for (size_t filled = 0; filled < slots; ++count) filled += peek(skipped + count).is_wide() ? 2 : 1;
  return count;
}

void OperandStack::duplicate(size_t slots, size_t below_slots) {
  const size_t copied = values_in(slots);
  const size_t passed = values_in(below_slots, copied);
  for (size_t index = 0; index < copied; ++index) push(StackValue(peek(copied - 1)));
  const auto from_top = [&](size_t count) { return values_.end() - static_cast<ptrdiff_t>(count); };
  std::rotate(from_top((2 * copied) + passed), from_top(2 * copied), from_top(copied));
}

void OperandStack::swap() { std::swap(values_[size() - 1], values_[size() - 2]); }

void OperandStack::detach(Register local) {
  for (size_t position = size(); uses_[local] != 0 && position-- > 0;) {
    if (!values_[position].is_constant && values_[position].place == local) move(position, free_temporary(position));
  }
}

void OperandStack::store_local(Register local) {
  if (!peek().is_constant && peek().place == local) return drop(1);
  detach(local);
  const StackValue value = pop();
  const bool is_last_result = !value.is_constant && result_unit_ != kNoResult && result_pc_ == code_.instruction_pc() &&
                              code_[result_unit_] == value.place && value.place >= local_count_;
  if (!is_last_result) return emit_copy(local, value);
  code_[result_unit_] = local;
  result_unit_ = kNoResult;
  // Copies made by `dup` follow the value to its new home.
  for (size_t position = size(); uses_[value.place] != 0 && position-- > 0;) {
    StackValue& copy = values_[position];
    if (copy.is_constant || copy.place != value.place) continue;
    --uses_[copy.place];
    copy.place = local;
    ++uses_[local];
  }
}

void OperandStack::settle(size_t kept) {
  for (size_t position = 0, number = 0; position + kept < size(); ++position) {
    const Register home = temporary(number);
    number += width_of(values_[position]);
    if (!values_[position].is_constant && values_[position].place == home) continue;
    for (size_t later = position + 1; uses_[home] != 0 && later < size(); ++later) {
      if (!values_[later].is_constant && values_[later].place == home) move(later, free_temporary(later));
    }
    move(position, home);
  }
}

}  // namespace dewar
