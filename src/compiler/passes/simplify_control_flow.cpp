// Turns branches that only lead to the interpreter into guards, and joins blocks that follow each other.
#include <algorithm>

#include "compiler/passes/counted_loop.h"
#include "compiler/passes/passes.h"

namespace dewar::compiler {
namespace {

bool make_guard(Graph& graph, Block* block) {
  Node* branch = block->terminator();
  if (!branch->is(Opcode::Branch)) return false;
  for (const size_t side : {0, 1}) {
    const Block* exit = block->successors[side];
    const Node* first = exit->nodes[0];
    if (!first->is(Opcode::Deoptimize) || !first->inputs.empty()) continue;
    graph.keep_only_successor(block, 1 - side);
    branch->op = Opcode::Guard;
    branch->predicate = side == 0 ? negate(branch->predicate) : branch->predicate;
    branch->trap = first->trap;
    branch->snapshot = first->snapshot;
    block->insert_before_terminator(branch);
    return true;
  }
  return false;
}

bool absorb_successor(Block* block) {
  if (!block->terminator()->is(Opcode::Jump)) return false;
  Block* next = block->successors[0];
  if (next->predecessors.size() != 1 || !next->phis.empty() || next == block) return false;
  block->nodes.pop_back();
  for (Node* node : next->nodes) node->block = block;
  block->nodes.insert(block->nodes.end(), next->nodes.begin(), next->nodes.end());
  block->successors = std::exchange(next->successors, {});
  for (Block* successor : block->successors) successor->predecessors[successor->position_of(next)] = block;
  next->nodes.clear();
  return true;
}

}  // namespace

void simplify_control_flow(const Compilation& compilation) {
  Graph& graph = compilation.graph;
  bool changed = false;
  // The test of a counted loop stays a branch, for the passes that look for one.
  List<const Node*> tests;
  for (const Loop* loop : graph.loops) {
    if (const auto counted = CountedLoop::of(*loop)) tests.push_back(counted->test->terminator());
  }
  for (Block* block : graph.blocks) {
    if (block->nodes.empty()) continue;
    while (absorb_successor(block) ||
           (std::ranges::count(tests, block->terminator()) == 0 && make_guard(graph, block))) {
      changed = true;
    }
  }
  if (changed) graph.analyze_control_flow();
}

}  // namespace dewar::compiler
