// Moves out of each loop the values, loads and checks that are the same in every iteration.
//
// A moved check may fail where the loop would never have reached it. That only costs a deoptimisation, after which the
// loop's checks stay where they are.
#include <algorithm>

#include "compiler/passes/loops.h"
#include "compiler/passes/passes.h"

namespace dewar::compiler {
namespace {

void hoist(const Program& program, const Loop& loop, uint32_t written) {
  Block* preheader = loop.preheader();
  if (preheader == nullptr) return;
  Snapshot* entry = entry_snapshot(program, loop);
  // What makes an invariant load safe is an invariant check that dominates it. So loads can move until one stays.
  bool all_checks_moved = true;
  const auto try_to_move = [&](Node* node) {
    if (std::ranges::any_of(node->inputs, [&](const Node* input) { return loop.defines(input); })) return false;
    if (node->is(Opcode::Guard) && node->predicate == Predicate::Calm) return false;
    if (node->is(Opcode::Guard) && entry != nullptr && all_checks_moved) {
      node->snapshot = entry;
      node->trap = Trap::Hoisted;
    } else if (node->is(Opcode::Guard) || node->is(Opcode::Branch)) {
      all_checks_moved = false;
      return false;
    } else if (node->does(kFixed | kNeeded | kEnds) || (node->does(kGuarded | kTests) && !all_checks_moved) ||
               (node->does(kReads) && ((written >> node->alias) & 1) != 0)) {
      return false;
    }
    preheader->insert_before_terminator(node);
    return true;
  };
  for (Block* block : backbone_of(loop)) {
    size_t kept = 0;
    for (Node* node : block->nodes) {
      if (!try_to_move(node)) block->nodes[kept++] = node;
    }
    block->nodes.resize(kept);
  }
}

}  // namespace

void hoist_invariants(const Compilation& compilation) {
  const Graph& graph = compilation.graph;
  if (graph.loops.empty()) return;
  const std::span<const uint32_t> written = aliases_written_in_loops(graph);
  for (const Loop* loop : graph.loops) hoist(compilation.program, *loop, written[loop->header->id]);
}

}  // namespace dewar::compiler
