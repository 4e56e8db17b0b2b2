// Skips empty blocks, moves cold ones to the end, and puts each loop's test at its bottom.
#include "compiler/backend/layout.h"

#include <algorithm>
#include <ranges>

namespace dewar::compiler {

Layout::Layout(const Graph& graph, const Allocation& allocation)
    : destinations(make_array<const Block*>(graph.blocks.size())), is_aligned(make_array<bool>(graph.blocks.size())) {
  for (const Block* block : graph.blocks) destinations[block->id] = block;
  for (const Block* block : std::views::reverse(graph.blocks)) {
    const bool only_jumps = block->nodes.size() == 1 && block->terminator()->is(Opcode::Jump) && block->phis.empty() &&
                            allocation.blocks[block->id].nodes[0].before.empty() &&
                            std::ranges::all_of(allocation.blocks[block->id].leaving,
                                                [&](const Move& move) { return allocation.is_needless(move); });
    // The target of an edge that leads backwards is never skipped, so no jump ends at a skipped block.
    const bool closes_cycle =
        std::ranges::any_of(block->predecessors, [&](const Block* from) { return from->id >= block->id; });
    if (only_jumps && !closes_cycle && block->id != 0) destinations[block->id] = destinations[block->successors[0]->id];
  }
  const auto append = [&](bool cold) {
    for (const Block* block : graph.blocks) {
      if (destinations[block->id] == block && (block->is_cold && !graph.blocks[0]->is_cold) == cold)
        order.push_back(block);
    }
  };
  append(false);

  const std::span<bool> has_inner_loop = make_array<bool>(graph.blocks.size());
  for (const Loop* loop : graph.loops) {
    if (loop->parent != nullptr) has_inner_loop[loop->parent->header->id] = true;
    const auto top = std::ranges::find(order, loop->header);
    if (top == order.end()) continue;
    const auto end = std::find_if(top, order.end(), [&](const Block* block) { return !loop->contains(block); });
    const Block* bottom = end[-1];
    const bool tests_at_top =
        std::ranges::any_of(loop->header->successors, [&](Block* to) { return !loop->contains(to); });
    if (tests_at_top && bottom->successors.size() == 1 && destinations[bottom->successors[0]->id] == loop->header) {
      std::rotate(top, top + 1, end);
    }
    is_aligned[(*top)->id] = !has_inner_loop[loop->header->id];
  }
  append(true);
}

}  // namespace dewar::compiler
