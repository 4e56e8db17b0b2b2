// Keeps a lock from one synchronized region to the next, where they follow each other with nothing between that could
// wait or leave the frame; as in `buffer.append(a).append(b)`.
#include "compiler/passes/passes.h"

namespace dewar::compiler {

void merge_locks(const Compilation& compilation) {
  for (Block* block : compilation.graph.blocks) {
    Node** exit = nullptr;
    for (Node*& node : block->nodes) {
      if (node->is(Opcode::MonitorEnter) && exit != nullptr && (*exit)->inputs[0] == node->inputs[0]) {
        *std::exchange(exit, nullptr) = node = nullptr;
      } else if (node->is(Opcode::MonitorExit)) {
        exit = &node;
      } else if (node->snapshot != nullptr || node->does(kOrders | kCalls)) {
        exit = nullptr;
      }
    }
    std::erase(block->nodes, nullptr);
  }
}

}  // namespace dewar::compiler
