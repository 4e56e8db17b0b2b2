// Recognising a counter, and the values that follow it.
#include "compiler/passes/counted_loop.h"

#include <algorithm>

#include "compiler/passes/loops.h"

namespace dewar::compiler {
namespace {

constexpr int64_t kMostStep = 1024;
constexpr int64_t kMostSlope = 64;

// What the phi gains on every way back; 0 if that is no small constant.
int64_t step_of(const Node* phi, const Loop& loop) {
  if (!phi->is(Opcode::Phi) || phi->block != loop.header) return 0;
  int64_t step = 0;
  for (const Node* next : phi->inputs.subspan(1)) {
    if (!next->is(Opcode::Add) || next->inputs[0] != phi || !next->inputs[1]->is(Opcode::Constant)) return 0;
    if (step != 0 && step != next->inputs[1]->value) return 0;
    step = next->inputs[1]->value;
  }
  return std::abs(step) <= kMostStep ? step : 0;
}

std::optional<CountedLoop> counted_by(const Loop& loop, Block* test, Block* stay, const Check& stays) {
  const bool has_lead = stays.left->is(Opcode::Add);
  Node* counter = has_lead ? stays.left->inputs[0] : stays.left;
  const int64_t step = step_of(counter, loop);
  if (step == 0 || (has_lead && !stays.left->inputs[1]->is_number(step))) return std::nullopt;
  const Predicate upwards = step > 0 ? stays.predicate : mirror(stays.predicate);
  if (upwards != Predicate::Less && upwards != Predicate::LessOrEqual) return std::nullopt;
  return CountedLoop{
      loop, counter, step, test, stay, has_lead ? step : 0, stays.right, upwards == Predicate::LessOrEqual};
}

}  // namespace

std::optional<CountedLoop> CountedLoop::of(const Loop& loop) {
  if (loop.preheader() == nullptr) return std::nullopt;
  for (Block* test : backbone_of(loop)) {
    const Node* branch = test->terminator();
    if (!branch->is(Opcode::Branch) || !is_comparison(branch->predicate) || branch->inputs[0]->kind != Kind::Int)
      continue;
    const bool stays_if_true = loop.contains(test->successors[0]);
    if (test->loop != &loop || stays_if_true == loop.contains(test->successors[1])) continue;
    const auto latches = std::span(loop.header->predecessors).subspan(1);
    if (!std::ranges::all_of(latches, [&](const Block* latch) { return test->dominates(latch); })) break;
    const Check stays = stays_if_true ? Check::of(*branch) : !Check::of(*branch);
    for (const Check& form : {stays, Check{mirror(stays.predicate), stays.right, stays.left}}) {
      if (auto counted = counted_by(loop, test, test->successors[stays_if_true ? 0 : 1], form)) return counted;
    }
  }
  return std::nullopt;
}

Node* CountedLoop::last_to_stay(Editor& editor) const {
  return editor.binary_with(Opcode::Subtract, editor.unary(Opcode::Convert, Kind::Long, limit),
                            lead + (includes_limit ? 0 : direction()));
}

std::optional<int64_t> CountedLoop::slope_of(const Node* value, int depth) const {
  if (value == counter) return 1;
  if (depth == 0 || value->kind != Kind::Int || value->inputs.size() != 2 || !loop.defines(value)) return std::nullopt;
  const bool left_moves = loop.defines(value->inputs[0]);
  const Node* fixed = value->inputs[left_moves ? 1 : 0];
  if (loop.defines(fixed)) return std::nullopt;
  int64_t factor = 0;
  if (value->is(Opcode::Add) || value->is(Opcode::Subtract)) {
    factor = value->is(Opcode::Subtract) && !left_moves ? -1 : 1;
  } else if (left_moves && fixed->is(Opcode::Constant)) {
    if (value->is(Opcode::Multiply)) factor = fixed->value;
    if (value->is(Opcode::ShiftLeft)) factor = int64_t{1} << (fixed->value & 31);
  }
  const std::optional<int64_t> inner =
      factor != 0 ? slope_of(value->inputs[left_moves ? 0 : 1], depth - 1) : std::nullopt;
  return inner && std::abs(*inner * factor) <= kMostSlope ? std::optional(*inner * factor) : std::nullopt;
}

Node* CountedLoop::evaluate(Editor& editor, Node* value, Node* counter_value) const {
  if (value == counter) return counter_value;
  if (!loop.defines(value)) return editor.unary(Opcode::Convert, Kind::Long, value);
  Node* left = evaluate(editor, value->inputs[0], counter_value);
  if (value->is(Opcode::ShiftLeft)) return editor.binary_with(value->op, left, value->inputs[1]->value & 31);
  return editor.binary(value->op, left, evaluate(editor, value->inputs[1], counter_value));
}

}  // namespace dewar::compiler
