// Follows each value back from its uses to its definition, so the work is in proportion to the answer.
#include "compiler/backend/liveness.h"

#include <ranges>

namespace dewar::compiler {

Liveness::Liveness(Graph& graph)
    : blocks(make_array<Extent>(graph.blocks.size())), uses(make_array<const Use*>(graph.node_count())) {
  uint32_t position = 0;
  for (const Block* block : graph.blocks) {
    blocks[block->id].start = position;
    blocks[block->id].end = position += 2 * block->nodes.size();
    position += 2;
  }

  struct Reader {
    Block* block;
    const Reader* next;
  };
  const std::span<const Reader*> readers = make_array<const Reader*>(graph.node_count());
  List<Node*> read_elsewhere;
  for (Block* block : std::views::reverse(graph.blocks)) {
    const auto read = [&](Node* value) {
      const Reader*& head = readers[value->id];
      if (value->block == block || value->is_constant() || (head != nullptr && head->block == block)) return;
      if (head == nullptr) read_elsewhere.push_back(value);
      head = make<Reader>(block, head);
    };
    const auto use = [&](const Node* value) {
      if (!block->is_cold || graph.blocks[0]->is_cold) uses[value->id] = make<Use>(position, uses[value->id]);
    };
    position = blocks[block->id].end;
    if (block->successors.size() == 1 && !block->successors[0]->phis.empty()) {
      const size_t index = block->successors[0]->position_of(block);
      for (const Node* phi : block->successors[0]->phis) {
        read(phi->inputs[index]);
        if (phi->inputs[index] != phi) use(phi->inputs[index]);
      }
    }
    const uint32_t mark = graph.new_mark();
    for (Node* node : std::views::reverse(block->nodes)) {
      node->for_each_new_use(mark, read);
      for (const Node* input : node->inputs) use(input);
      position -= 2;
    }
  }

  List<Block*> work;
  for (Node* value : read_elsewhere) {
    for (const Reader* reader = readers[value->id]; reader != nullptr; reader = reader->next)
      work.push_back(reader->block);
    while (!work.empty()) {
      const Block* block = work.back();
      work.pop_back();
      List<Node*>& live_in = blocks[block->id].live_in;
      if (block == value->block || (!live_in.empty() && live_in.back() == value)) continue;
      live_in.push_back(value);
      work.insert(work.end(), block->predecessors.begin(), block->predecessors.end());
    }
  }
}

}  // namespace dewar::compiler
