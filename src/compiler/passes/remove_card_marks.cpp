// Finds the reference stores that need no card mark: of null, or into a small object with no safepoint since its
// allocation. If that took the slow path, which may give an old object, the routine has marked the object's cards.
#include "compiler/code/routines.h"
#include "compiler/passes/passes.h"

namespace dewar::compiler {
namespace {

bool is_small_allocation(const Node& node) {
  if (node.is(Opcode::New)) return node.klass->instance_size <= kMostPremarkedBytes;
  if (!node.is(Opcode::NewArray) || !node.inputs[0]->is(Opcode::Constant)) return false;
  return Array::size_for(static_cast<uint32_t>(node.inputs[0]->value), node.scale) <= kMostPremarkedBytes;
}

}  // namespace

void remove_card_marks(const Compilation& compilation) {
  const List<Block*>& blocks = compilation.graph.blocks;
  const std::span<const Node*> fresh_at_end = make_array<const Node*>(blocks.size());
  for (const Block* block : blocks) {
    const Node* fresh = block->id == 0 ? nullptr : fresh_at_end[block->predecessors[0]->id];
    for (const Block* from : block->predecessors) {
      if (fresh_at_end[from->id] != fresh) fresh = nullptr;
    }
    for (Node* node : block->nodes) {
      if (node->does(kSafepoint)) fresh = is_small_allocation(*node) ? node : nullptr;
      if (node->is(Opcode::Store) && node->access == BasicType::Reference &&
          (node->base() == fresh || node->inputs[0]->is_null())) {
        node->flags |= kNoCardMark;
      }
    }
    fresh_at_end[block->id] = fresh;
  }
}

}  // namespace dewar::compiler
