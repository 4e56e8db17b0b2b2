// Lets the hardware make null checks: the next access to the object takes over the check's snapshot, and a fault there
// deoptimises. A check that has ever failed is a branch by now, so no place faults often.
#include "compiler/passes/passes.h"

namespace dewar::compiler {
namespace {

bool is_null_check(const Node& node) {
  return node.is(Opcode::Guard) && node.trap == Trap::Null && node.predicate == Predicate::NotEqual &&
         node.inputs[1]->is_null();
}

bool faults_if_null(const Node& node, const Node* object) {
  if (node.is(Opcode::Guard)) return is_type_test(node.predicate) && node.has(kNeverNull) && node.inputs[0] == object;
  return (node.is(Opcode::Load) || node.is(Opcode::Store)) && node.snapshot == nullptr && node.base() == object &&
         node.index() == nullptr && static_cast<size_t>(node.value) < kPageSize;
}

}  // namespace

void fold_null_checks(const Compilation& compilation) {
  for (Block* block : compilation.graph.blocks) {
    List<Node*>& nodes = block->nodes;
    size_t kept = 0;
    for (size_t position = 0; position < nodes.size(); ++position) {
      Node* check = nodes[position];
      if (is_null_check(*check)) {
        Node* next = nodes[position + 1];
        if (faults_if_null(*next, check->inputs[0]) &&
            (next->snapshot == nullptr || next->snapshot == check->snapshot)) {
          next->snapshot = check->snapshot;
          next->flags |= kFaultsOnNull;
          continue;
        }
        check->flags |= kFaultsOnNull;
      }
      nodes[kept++] = check;
    }
    nodes.resize(kept);
  }
}

}  // namespace dewar::compiler
