// Where a block only branches on a phi, as after an inlined `return a && b`, sends each predecessor straight on.
#include <algorithm>
#include <ranges>

#include "compiler/ir/editor.h"
#include "compiler/passes/passes.h"

namespace dewar::compiler {
namespace {

bool only_tests_its_phi(const Block& block) {
  if (block.phis.size() != 1 || block.nodes.size() != 1 || block.is_loop_header()) return false;
  const Node* branch = block.terminator();
  return branch->is(Opcode::Branch) && branch->inputs[0] == block.phis[0] && branch->inputs[1]->is_constant();
}

// Uses in snapshots count, once for each snapshot.
std::span<uint32_t> count_uses(Graph& graph) {
  const std::span<uint32_t> uses = make_array<uint32_t>(graph.node_count());
  const uint32_t mark = graph.new_mark();
  for (const Block* block : graph.blocks) {
    for (const List<Node*>* list : {&block->phis, &block->nodes}) {
      for (Node* node : *list) node->for_each_new_use(mark, [&](const Node* used) { ++uses[used->id]; });
    }
  }
  return uses;
}

// Gives every predecessor its own copy of the branch, which most can decide.
void split(Editor& editor, Block* block) {
  Graph& graph = editor.graph;
  const Check test = Check::of(*block->terminator());
  Block* const targets[] = {block->successors[0], block->successors[1]};
  for (size_t position = 0; position < block->predecessors.size(); ++position) {
    Block* from = editor.block = block->predecessors[position];
    from->nodes.pop_back();
    from->successors.clear();
    Check check = test;
    check.left = test.left->inputs[position];
    if (const std::optional<bool> outcome = editor.decide(check)) {
      graph.end_with_jump(from, targets[*outcome ? 0 : 1]);
      continue;
    }
    editor.append(editor.new_test(Opcode::Branch, Kind::None, check));
    for (Block* target : targets) {
      Block* edge = graph.new_block(from->frequency / 2);
      from->add_successor(edge);
      graph.end_with_jump(edge, target);
    }
  }
  block->predecessors.clear();
}

}  // namespace

void thread_jumps(const Compilation& compilation) {
  Graph& graph = compilation.graph;
  List<Block*> candidates;
  for (Block* block : graph.blocks) {
    if (only_tests_its_phi(*block)) candidates.push_back(block);
  }
  if (candidates.empty()) return;
  const std::span<const uint32_t> uses = count_uses(graph);
  Editor editor(graph, compilation.program);
  while (!candidates.empty()) {
    Block* block = candidates.back();
    candidates.pop_back();
    const Node* phi = block->phis[0];
    const bool is_worthwhile = std::ranges::any_of(phi->inputs, &Node::is_constant);
    const bool is_safe = std::ranges::all_of(block->successors, [](const Block* to) { return to->phis.empty(); });
    if (uses[phi->id] != 1 || !is_worthwhile || !is_safe) continue;
    const List<Block*> predecessors = block->predecessors;
    split(editor, block);
    // A copy may now test the phi of a method that was inlined one level further in.
    for (Block* from : predecessors) {
      if (only_tests_its_phi(*from)) candidates.push_back(from);
    }
  }
  graph.analyze_control_flow();
}

}  // namespace dewar::compiler
