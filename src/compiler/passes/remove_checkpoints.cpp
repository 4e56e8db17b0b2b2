// A checkpoint keeps a snapshot for an allocation that may be sunk to its block. After escape analysis none will be.
#include "compiler/passes/passes.h"

namespace dewar::compiler {

void remove_checkpoints(const Compilation& compilation) {
  for (Block* block : compilation.graph.blocks) {
    std::erase_if(block->nodes, [](const Node* node) { return node->is(Opcode::Checkpoint); });
  }
  remove_dead_values(compilation);
}

}  // namespace dewar::compiler
