// Where one of a loop's several ways back is by far the commonest, makes that an inner loop, so that the rare ways do
// not spoil what is invariant in it. This also rebuilds a nest that on-stack replacement entered at its innermost loop.
#include <algorithm>

#include "compiler/passes/passes.h"

namespace dewar::compiler {
namespace {

constexpr float kLeastLead = 4;

bool nest(Graph& graph, const Loop& loop) {
  Block* header = loop.header;
  List<Block*>& sources = header->predecessors;
  if (sources.size() < 3 || loop.preheader() == nullptr) return false;
  const auto commonest = std::ranges::max_element(sources.begin() + 1, sources.end(), {}, &Block::weight);
  float others = 0;
  for (const Block* from : sources) others += from != *commonest ? from->weight() : 0;
  if ((*commonest)->weight() < kLeastLead * others) return false;

  Block* latch = *commonest;
  const size_t position = commonest - sources.begin();
  List<Node*> from_latch;
  for (const Node* phi : header->phis) from_latch.push_back(phi->inputs[position]);
  header->remove_predecessor(latch);
  Block* outer = graph.new_block(others);
  outer->predecessors = std::exchange(sources, {});
  for (Block* from : outer->predecessors) from->successors[0] = outer;
  graph.end_with_jump(outer, header);
  sources.push_back(latch);
  for (size_t index = 0; Node * phi : header->phis) {
    phi->inputs = copy_of(std::array{graph.new_phi(outer, phi->kind, phi->inputs), from_latch[index++]});
  }
  return true;
}

}  // namespace

void nest_loops(const Compilation& compilation) {
  Graph& graph = compilation.graph;
  // A nest of three takes two rounds.
  for (int round = 0; round < 2; ++round) {
    if (std::ranges::count_if(graph.loops, [&](const Loop* loop) { return nest(graph, *loop); }) == 0) return;
    graph.analyze_control_flow();
    remove_redundant_phis(compilation);
  }
}

}  // namespace dewar::compiler
