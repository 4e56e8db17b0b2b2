// Where a branch only chooses between cheap values, and goes either way often enough to be mispredicted, computes both
// and selects one.
#include <algorithm>

#include "compiler/ir/editor.h"
#include "compiler/passes/passes.h"

namespace dewar::compiler {
namespace {

constexpr size_t kMostNodesInArm = 2;
constexpr size_t kMostSelections = 2;
constexpr float kLeastShare = 0.15F;

bool is_cheap_arm(const Block& arm) {
  const auto work = std::span(arm.nodes).first(arm.nodes.size() - 1);
  return arm.terminator()->is(Opcode::Jump) && work.size() <= kMostNodesInArm &&
         std::ranges::none_of(
             work, [](const Node* node) { return node->does(~(kCommutes | kLooseSecond)) || node->is_floating(); });
}

bool convert(Editor& editor, Block* block) {
  if (!block->terminator()->is(Opcode::Branch)) return false;
  Block* yes = block->successors[0];
  Block* no = block->successors[1];
  if (!is_cheap_arm(*yes) || !is_cheap_arm(*no) || yes->successors[0] != no->successors[0]) return false;
  Block* merge = yes->successors[0];
  const size_t if_true = merge->position_of(yes);
  const size_t if_false = merge->position_of(no);
  const Check check = Check::of(*block->terminator());
  const auto is_truth = [&](const Node* phi) {
    return phi->kind == Kind::Int && phi->inputs[if_true]->is(Opcode::Constant) &&
           (phi->inputs[if_true]->value | 1) == 1 && phi->inputs[if_false]->is_number(phi->inputs[if_true]->value ^ 1);
  };
  const bool can_select = is_comparison(check.predicate) && !check.left->is_floating() &&
                          std::min(yes->frequency, no->frequency) >= kLeastShare * (yes->frequency + no->frequency);
  size_t selections = 0;
  for (const Node* phi : merge->phis) {
    if (phi->inputs[if_true] == phi->inputs[if_false]) continue;
    if (++selections > kMostSelections || !(is_truth(phi) || (can_select && !phi->is_floating()))) return false;
  }

  editor.graph.keep_only_successor(block, 0);
  editor.block = yes;
  Node* jump = yes->terminator();
  yes->nodes.pop_back();
  yes->frequency = block->frequency;
  yes->is_cold = block->is_cold;
  for (Node* node : std::span(no->nodes).first(no->nodes.size() - 1)) editor.append(node);
  for (Node* phi : merge->phis) {
    Node*& value = phi->inputs[if_true];
    if (value == phi->inputs[if_false]) continue;
    value = is_truth(phi) ? editor.boolean(value->value == 1 ? check : !check)
                          : editor.select(check, value, phi->inputs[if_false]);
  }
  editor.append(jump);
  no->nodes.erase(no->nodes.begin(), no->nodes.end() - 1);
  return true;
}

}  // namespace

void remove_branches(const Compilation& compilation) {
  Graph& graph = compilation.graph;
  Editor editor(graph, compilation.program);
  if (std::ranges::count_if(graph.blocks, [&](Block* block) { return convert(editor, block); }) == 0) return;
  graph.analyze_control_flow();
  remove_redundant_phis(compilation);
  simplify_control_flow(compilation);
}

}  // namespace dewar::compiler
