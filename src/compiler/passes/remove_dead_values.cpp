// Removes the nodes that nothing with an effect depends on.
#include "compiler/passes/passes.h"

namespace dewar::compiler {

void remove_dead_values(const Compilation& compilation) {
  Graph& graph = compilation.graph;
  const std::span<bool> is_live = make_array<bool>(graph.node_count());
  List<Node*> work;
  const auto reach = [&](Node* node) {
    if (!std::exchange(is_live[node->id], true)) work.push_back(node);
  };
  const uint32_t mark = graph.new_mark();
  for (const Block* block : graph.blocks) {
    for (Node* root : block->nodes) {
      if (root->does(kNeeded | kEnds)) reach(root);
      while (!work.empty()) {
        Node* node = work.back();
        work.pop_back();
        node->for_each_new_use(mark, reach);
      }
    }
  }
  const auto is_dead = [&](const Node* node) { return !is_live[node->id]; };
  for (Block* block : graph.blocks) {
    std::erase_if(block->phis, is_dead);
    std::erase_if(block->nodes, is_dead);
  }
}

}  // namespace dewar::compiler
