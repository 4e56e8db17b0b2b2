// Where invariant checks could not be moved out of a loop, because that has failed before, runs the first turn ahead of
// the loop. Value numbering then finds them, and the loads behind them, already done.
#include <algorithm>

#include "compiler/passes/loop_copy.h"
#include "compiler/passes/loops.h"
#include "compiler/passes/passes.h"

namespace dewar::compiler {
namespace {

bool has_invariant_check(const Loop& loop) {
  const auto is_invariant_check = [&](const Node* node) {
    return node->is(Opcode::Guard) && node->predicate != Predicate::Calm &&
           std::ranges::none_of(node->inputs, [&](const Node* input) { return loop.defines(input); });
  };
  return std::ranges::any_of(backbone_of(loop),
                             [&](const Block* block) { return std::ranges::any_of(block->nodes, is_invariant_check); });
}

void peel(Graph& graph, const Loop& loop) {
  Block* preheader = loop.preheader();
  const LoopCopy copy(graph, loop);
  for (uint32_t id = loop.header->id; id <= loop.last->id; ++id) {
    copy.of(graph.blocks[id])->frequency *= preheader->frequency / loop.header->frequency;
  }
  Block* first_turn = preheader->successors[0] = copy.of(loop.header);
  Block* latch = first_turn->predecessors[1];
  latch->successors[0] = loop.header;
  loop.header->predecessors[0] = latch;
  for (size_t index = 0; Node * phi : loop.header->phis) phi->inputs[0] = first_turn->phis[index++]->inputs[1];
  first_turn->remove_predecessor(latch);
}

}  // namespace

void peel_loops(const Compilation& compilation) {
  Graph& graph = compilation.graph;
  List<const Block*> headers;
  for (const Loop* loop : graph.loops) headers.push_back(loop->header);
  for (const Block* header : headers) {
    const Loop& loop = *header->loop;
    if (header->predecessors.size() != 2 || !LoopCopy::is_worthwhile(graph, loop) || !has_invariant_check(loop))
      continue;
    peel(graph, loop);
    graph.analyze_control_flow();
    remove_redundant_phis(compilation);
  }
}

}  // namespace dewar::compiler
