// Runs a method's code over a stack of instruction indices, in code order as far as the flow allows.
#include "classfile/operand_origins.h"

#include <algorithm>

#include "classfile/grammar.h"

namespace dewar {
namespace {

using enum Bytecode;

constexpr size_t kMaxCopiedSlots = 1 << 22;  // A deep stack in a long method ends the search.

struct SlotCounts {
  size_t popped = 0, pushed = 0;
};

size_t slots_of(BasicType type) {
  if (type == BasicType::Void) return 0;
  return is_wide(type) ? 2 : 1;
}

size_t slots_of(std::string_view letters) {
  size_t slots = 0;
  for (const char letter : letters) slots += slots_of(basic_type_of(letter));
  return slots;
}

SlotCounts slot_counts(const ClassImage& image, Bytecode code, const uint8_t* instruction) {
  switch (code) {
    case Ldc:
    case LdcW:
    case Jsr:
    case JsrW: return {0, 1};
    case Ldc2W: return {0, 2};
    case Pop: return {1, 0};
    case Pop2: return {2, 0};
    case Ret: return {};
    case Multianewarray: return {instruction[3], 1};
    case Getstatic ... Putfield: {
      const size_t value = slots_of(image.member(read_u16(instruction + 1)).descriptor.substr(0, 1));
      const size_t object = code >= Getfield ? 1 : 0;
      return code == Getstatic || code == Getfield ? SlotCounts{object, value} : SlotCounts{object + value, 0};
    }
    case Invokevirtual ... Invokedynamic: {
      const std::string_view descriptor = image.member(read_u16(instruction + 1)).descriptor;
      const MethodShape shape = shape_of_method(descriptor, NameRules::Any).value_or(MethodShape{});
      return {shape.slot_count + (code == Invokestatic || code == Invokedynamic ? 0U : 1U), slots_of(shape.result)};
    }
    default: {
      const std::string_view effect = info_of(code).effect;
      const size_t arrow = effect.find('>');
      return {slots_of(effect.substr(0, arrow)), slots_of(effect.substr(arrow + 1))};
    }
  }
}

}  // namespace

OperandOrigins::OperandOrigins(const ClassImage& image, const CodeAttribute& code, uint32_t goal)
    : image_(image), bytecode_(code.bytecode), origins_(bytecode_.size()), visited_(bytecode_.size()) {
  flow_to(0, {});
  for (size_t entry = 0; entry < code.exception_count; ++entry) flow_to(code.exception(entry).handler, {{kUnknown}});
  while (!pending_.empty() && !visited_[goal] && copied_slots_ < kMaxCopiedSlots) {
    auto next = pending_.extract(pending_.begin());
    visited_[next.key()] = true;
    if (step(next.key(), next.mapped())) flow_to(next.key() + instruction_length(bytecode_, next.key()), next.mapped());
  }
}

void OperandOrigins::flow_to(uint32_t target, const State& state) {
  if (instruction_length(bytecode_, target) == 0 || visited_[target] || copied_slots_ >= kMaxCopiedSlots) return;
  copied_slots_ += state.stack.size();
  State& merged = pending_.try_emplace(target, state).first->second;
  merged.stored_locals |= state.stored_locals;
  for (size_t slot = 0; slot < std::min(merged.stack.size(), state.stack.size()); ++slot) {
    if (merged.stack[slot] != state.stack[slot]) merged.stack[slot] = kUnknown;
  }
}

// Returns whether the next instruction follows.
bool OperandOrigins::step(uint32_t index, State& state) {
  const uint8_t* instruction = &bytecode_[index];
  auto code = static_cast<Bytecode>(*instruction);
  if (code == Wide) code = local_operand(instruction).code;
  std::vector<uint16_t>& stack = state.stack;
  if (code == Checkcast) return true;
  if (code >= Dup && code <= Swap) {
    const auto [upper, lower] = shuffled_groups(code);
    if (stack.size() < size_t{upper} + lower) return false;
    const std::vector<uint16_t> copied(stack.end() - upper, stack.end());
    stack.insert(stack.end() - upper - lower, copied.begin(), copied.end());
    if (code == Swap) stack.pop_back();
    return true;
  }

  const SlotCounts counts = slot_counts(image_, code, instruction);
  if (stack.size() < counts.popped) return false;
  const size_t base = stack.size() - counts.popped;
  origins_[index] = {counts.popped > 0 ? stack[base] : kUnknown, counts.popped > 1 ? stack[base + 1] : kUnknown,
                     state.stored_locals};
  stack.resize(base);
  stack.resize(base + counts.pushed, index);
  if (code >= Istore && code <= Astore3) {
    const uint16_t slot = local_operand(instruction).slot;
    if (slot < 64) state.stored_locals |= uint64_t{counts.popped == 2 ? 3U : 1U} << slot;
  }

  if (code == Tableswitch || code == Lookupswitch) {
    const SwitchTable table(bytecode_, index);
    flow_to(table.default_target(), state);
    for (uint32_t position = 0; position < table.size(); ++position) flow_to(table.target(position), state);
  } else if ((code >= Ifeq && code <= Jsr) || code >= Ifnull) {
    flow_to(branch_target(bytecode_, index), state);
    if (code == Jsr || code == JsrW) stack.pop_back();
  }
  return code != Goto && code != GotoW && code != Athrow && (code < Ret || code > Return);
}

}  // namespace dewar
