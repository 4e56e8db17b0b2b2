// Removes locking that nothing can observe, as nothing in between could wait or leave the frame: taking a lock that is
// already held, and letting one go between two regions, as in `buffer.append(a).append(b)`.
#include "compiler/passes/passes.h"

namespace dewar::compiler {
namespace {

bool may_observe_locks(const Node& node) { return node.snapshot != nullptr || node.does(kOrders | kCalls); }

// Removes each `first` and `second` of one object that follow each other, if `may_remove` holds for the former.
void remove_pairs(Block& block, Opcode first, Opcode second, FunctionRef<bool(Node**)> may_remove) {
  Node** open = nullptr;
  for (Node*& node : block.nodes) {
    if (node->is(second) && open != nullptr && (*open)->inputs[0] == node->inputs[0] && may_remove(open)) {
      *std::exchange(open, nullptr) = node = nullptr;
    } else if (node->is(first)) {
      open = &node;
    } else if (may_observe_locks(*node)) {
      open = nullptr;
    }
  }
  std::erase(block.nodes, nullptr);
}

// Whether the last locking before this one takes the same lock.
bool is_nested(const Block& block, Node** enter) {
  for (Node* const* earlier = enter; earlier-- != block.nodes.data();) {
    const Node* node = *earlier;
    if (node == nullptr || !(node->is(Opcode::MonitorEnter) || node->is(Opcode::MonitorExit))) continue;
    return node->is(Opcode::MonitorEnter) && node->inputs[0] == (*enter)->inputs[0];
  }
  return false;
}

}  // namespace

void merge_locks(const Compilation& compilation) {
  for (Block* block : compilation.graph.blocks) {
    remove_pairs(*block, Opcode::MonitorExit, Opcode::MonitorEnter, [](Node** /*exit*/) { return true; });
    remove_pairs(*block, Opcode::MonitorEnter, Opcode::MonitorExit,
                 [&](Node** enter) { return is_nested(*block, enter); });
  }
}

}  // namespace dewar::compiler
