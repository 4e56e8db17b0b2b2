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

Snapshot* substitute(Snapshot* snapshot, FunctionRef<Node*(Node*)> value_for) {
  if (snapshot == nullptr) return nullptr;
  Snapshot* caller = substitute(snapshot->caller, value_for);
  if (caller == snapshot->caller &&
      std::ranges::all_of(snapshot->values, [&](Node* value) { return value_for(value) == value; })) {
    return snapshot;
  }
  auto* copy = make<Snapshot>(*snapshot);
  copy->caller = caller;
  copy->values = copy_of(snapshot->values);
  for (Node*& value : copy->values) value = value_for(value);
  return copy;
}

void substitute_uses(Node& node, FunctionRef<Node*(Node*)> value_for) {
  for (Node*& input : node.inputs) input = value_for(input);
  node.snapshot = substitute(node.snapshot, value_for);
}

Snapshot* entry_snapshot(const Program& program, const Loop& loop) {
  const Node* poll = loop.header->nodes[0];
  if (!poll->is(Opcode::Poll) || loop.preheader() == nullptr) return nullptr;
  const Snapshot& frame = poll->snapshot->method != nullptr ? *poll->snapshot : *poll->snapshot->caller;
  if (program.has_trapped(*frame.method, frame.pc, Trap::Hoisted)) return nullptr;
  return substitute(poll->snapshot,
                    [&](Node* value) { return value->block == loop.header ? value->inputs[0] : value; });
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
