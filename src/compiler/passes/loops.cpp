// Summaries of loops.
#include "compiler/passes/loops.h"

#include <algorithm>

#include "compiler/program.h"

namespace dewar::compiler {

std::span<const uint32_t> aliases_written_in_loops(const Graph& graph) {
  const std::span<uint32_t> written = make_array<uint32_t>(graph.blocks.size());
  for (const Block* block : graph.blocks) {
    if (block->loop == nullptr) continue;
    for (const Node* node : block->nodes) written[block->loop->header->id] |= aliases_written_by(*node);
  }
  for (const Loop* loop : graph.loops) {
    if (loop->parent != nullptr) written[loop->parent->header->id] |= written[loop->header->id];
  }
  return written;
}

Snapshot* entry_snapshot(const Loop& loop) {
  const Node* poll = loop.header->nodes[0];
  if (!poll->is(Opcode::Poll) || loop.preheader() == nullptr) return nullptr;
  if (Program::has_trapped(*poll->snapshot->method, poll->snapshot->pc, Trap::Hoisted)) return nullptr;
  // The frames further out were made before the loop, so only the innermost can name its phis.
  auto* entry = make<Snapshot>(*poll->snapshot);
  entry->values = copy_of(entry->values);
  for (Node*& value : entry->values) {
    if (value->block == loop.header) value = value->inputs[0];
  }
  return entry;
}

List<Block*> backbone_of(const Loop& loop) {
  Block* last = nullptr;
  for (Block* from : loop.header->predecessors) {
    if (loop.contains(from) && (!from->is_cold || loop.header->is_cold)) {
      last = last == nullptr ? from : common_dominator(last, from);
    }
  }
  List<Block*> blocks;
  for (Block* block = last; block != nullptr && loop.contains(block); block = block->dominator) blocks.push_back(block);
  std::ranges::reverse(blocks);
  return blocks;
}

}  // namespace dewar::compiler
