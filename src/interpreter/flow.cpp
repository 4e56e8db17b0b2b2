// Blocks, liveness and register kinds of the register form.
#include "interpreter/flow.h"

#include <algorithm>

namespace dewar {
namespace {

void remove_duplicates(std::vector<uint32_t>& numbers) {
  std::ranges::sort(numbers);
  numbers.erase(std::ranges::unique(numbers).begin(), numbers.end());
}

void for_each_target(const Instruction& instruction, FunctionRef<void(uint32_t)> visit) {
  if (!instruction.is(kBranches)) return;
  visit(instruction.target());
  instruction.for_each_case([&](int32_t /*key*/, uint32_t target) { visit(target); });
}

void apply(const Instruction& instruction, std::vector<Kind>& kinds) {
  if (instruction.result_kind() != Kind::None || instruction.is_call())
    kinds[instruction.result()] = instruction.result_kind();
}

// Returns whether `into` changed. Empty means not reached yet.
bool merge(std::vector<Kind>& into, const std::vector<Kind>& kinds) {
  if (into.empty()) {
    into = kinds;
    return true;
  }
  bool changed = false;
  for (size_t index = 0; index < kinds.size(); ++index) {
    const Kind merged = into[index] == kinds[index] ? into[index] : Kind::None;
    changed |= merged != into[index];
    into[index] = merged;
  }
  return changed;
}

}  // namespace

Flow::Flow(const Method& method) : method_(method) {
  find_blocks();
  find_liveness();
}

uint32_t Flow::block_at(uint32_t pc) const {
  return static_cast<uint32_t>(std::ranges::upper_bound(blocks_, pc, {}, &FlowBlock::start) - blocks_.begin() - 1);
}

void Flow::find_blocks() {
  const RegisterCode& code = *method_.code;
  std::vector<uint32_t> starts{0, code.unit_count};
  std::vector<uint32_t> polled{0};
  for (uint32_t pc = 0; pc < code.unit_count;) {
    const Instruction instruction(method_, pc);
    for_each_target(instruction, [&](uint32_t target) {
      starts.push_back(target);
      if (target <= pc) polled.push_back(target);
    });
    pc = instruction.next_pc();
    if (instruction.is(kBranches) || instruction.is(kEndsFlow)) starts.push_back(pc);
  }
  for (const Handler& handler : code.handlers())
    starts.insert(starts.end(), {handler.start, handler.end, handler.target});
  remove_duplicates(starts);

  blocks_.reserve(starts.size() - 1);
  for (size_t index = 0; index + 1 < starts.size(); ++index) {
    blocks_.push_back({.start = starts[index], .end = starts[index + 1], .live_in = BitSet(code.register_count)});
  }
  for (const uint32_t pc : polled) blocks_[block_at(pc)].is_polled = true;
  for (uint32_t number = 0; number < blocks_.size(); ++number) link_block(blocks_[number], number);
}

void Flow::link_block(FlowBlock& block, uint32_t number) {
  bool throws = block.is_polled;
  for (uint32_t pc = block.start; pc < block.end;) {
    const Instruction instruction(method_, pc);
    throws |= instruction.is(kThrows);
    for_each_target(instruction, [&](uint32_t target) { block.successors.push_back(block_at(target)); });
    pc = instruction.next_pc();
    if (pc == block.end && !instruction.is(kEndsFlow)) block.successors.push_back(number + 1);
  }
  remove_duplicates(block.successors);
  if (!throws) return;
  for (const Handler& handler : method_.code->handlers()) {
    if (block.start < handler.start || block.start >= handler.end) continue;
    block.handlers.push_back(block_at(handler.target));
    if (handler.catch_type == 0) break;
  }
  remove_duplicates(block.handlers);
}

BitSet Flow::live_into(const std::vector<uint32_t>& numbers) const {
  BitSet live(method_.code->register_count);
  for (const uint32_t number : numbers) live.add_all(blocks_[number].live_in);
  return live;
}

void Flow::find_liveness() {
  // A block's live_in is its own needs, what its handlers need of the registers that it has not yet written at its
  // first chance to throw, and what its successors need of those that it never writes.
  struct Writes {
    BitSet anywhere, before_first_throw;
  };
  const size_t limit = method_.code->register_count;
  std::vector<Writes> writes(blocks_.size(), {BitSet(limit), BitSet(limit)});
  for (size_t number = 0; number < blocks_.size(); ++number) {
    FlowBlock& block = blocks_[number];
    Writes& written = writes[number];
    bool may_have_thrown = block.is_polled;
    for (uint32_t pc = block.start; pc < block.end;) {
      const Instruction instruction(method_, pc);
      for (const Register input : instruction.inputs()) {
        if (!written.anywhere.has(input)) block.live_in.add(input);
      }
      may_have_thrown |= instruction.is(kThrows);
      if (instruction.result_kind() != Kind::None) {
        written.anywhere.add(instruction.result());
        if (!may_have_thrown) written.before_first_throw.add(instruction.result());
      }
      pc = instruction.next_pc();
    }
  }
  for (bool changed = true; changed;) {
    changed = false;
    for (size_t number = blocks_.size(); number-- > 0;) {
      FlowBlock& block = blocks_[number];
      for (const uint32_t next : block.successors)
        changed |= block.live_in.add_all_except(blocks_[next].live_in, writes[number].anywhere);
      for (const uint32_t next : block.handlers)
        changed |= block.live_in.add_all_except(blocks_[next].live_in, writes[number].before_first_throw);
    }
  }
}

void Flow::walk_backwards(
    uint32_t block, FunctionRef<void(const Instruction&, const BitSet& before, const BitSet& across)> visit) const {
  const FlowBlock& walked = blocks_[block];
  std::vector<Instruction> instructions;
  instructions.reserve(((walked.end - walked.start) / 3) + 1);
  for (uint32_t pc = walked.start; pc < walked.end; pc = instructions.back().next_pc())
    instructions.emplace_back(method_, pc);

  const BitSet caught = live_into(walked.handlers);
  BitSet live = live_into(walked.successors);
  BitSet across;
  for (size_t index = instructions.size(); index-- > 0;) {
    const Instruction& instruction = instructions[index];
    if (instruction.result_kind() != Kind::None) live.remove(instruction.result());
    if (instruction.is(kThrows) || (index == 0 && walked.is_polled)) live.add_all(caught);
    across = live;
    for (const Register input : instruction.inputs()) live.add(input);
    visit(instruction, live, across);
  }
}

void Flow::find_kinds() {
  kinds_in_.resize(blocks_.size());
  std::vector<Kind> kinds;
  if (!method_.is(kStatic)) kinds.push_back(Kind::Reference);
  for (const std::string_view parameter : Parameters(method_.descriptor()))
    kinds.push_back(kind_of(basic_type_of(parameter[0])));
  kinds.resize(method_.code->register_count, Kind::None);

  std::vector<bool> is_stale(blocks_.size());
  const auto flow_into = [&](const std::vector<uint32_t>& numbers) {
    for (const uint32_t number : numbers) {
      if (merge(kinds_in_[number], kinds)) is_stale[number] = true;
    }
  };
  flow_into({0});
  for (bool changed = true; changed;) {
    changed = false;
    for (size_t number = 0; number < blocks_.size(); ++number) {
      if (!is_stale[number]) continue;
      is_stale[number] = false;
      changed = true;
      const FlowBlock& block = blocks_[number];
      kinds = kinds_in_[number];
      if (block.is_polled) flow_into(block.handlers);
      for (uint32_t pc = block.start; pc < block.end;) {
        const Instruction instruction(method_, pc);
        if (instruction.is(kThrows)) flow_into(block.handlers);
        apply(instruction, kinds);
        pc = instruction.next_pc();
      }
      flow_into(block.successors);
    }
  }
}

std::vector<Kind> Flow::kinds_at(uint32_t pc) {
  if (kinds_in_.empty()) find_kinds();
  const uint32_t number = block_at(pc);
  std::vector<Kind> kinds = kinds_in_[number];
  kinds.resize(method_.code->register_count, Kind::None);
  for (Instruction instruction(method_, blocks_[number].start); instruction.next_pc() <= pc;
       instruction = {method_, instruction.next_pc()}) {
    apply(instruction, kinds);
  }
  return kinds;
}

}  // namespace dewar
