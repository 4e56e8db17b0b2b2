// The invariants that every pass may assume and must keep.
#include <algorithm>

#include "base/format.h"
#include "compiler/ir/graph.h"

namespace dewar::compiler {
namespace {

std::string_view check_shape(const Block& block) {
  if (block.nodes.empty() || !block.terminator()->does(kEnds)) return "has no terminator";
  if (std::ranges::count_if(block.nodes, [](const Node* node) { return node->does(kEnds); }) != 1) {
    return "has a terminator in its middle";
  }
  for (const Block* successor : block.successors) {
    if (std::ranges::count(successor->predecessors, &block) != 1) return "is not its successor's predecessor once";
    if (!block.terminator()->is(Opcode::Jump) && (successor->predecessors.size() > 1 || !successor->phis.empty())) {
      return "starts a critical edge";
    }
  }
  if (block.terminator()->is(Opcode::CallOutcome) &&
      (block.nodes.size() < 2 || !block.nodes[block.nodes.size() - 2]->does(kCalls))) {
    return "has the outcome of no call";
  }
  for (const Node* phi : block.phis) {
    if (phi->inputs.size() != block.predecessors.size()) return "has a phi that does not match its predecessors";
    if (std::ranges::any_of(phi->inputs, [&](const Node* input) { return input->kind != phi->kind; })) {
      return "has a phi of mixed kinds";
    }
  }
  return {};
}

}  // namespace

std::string validate(const Graph& graph) {
  List<bool> is_defined(graph.node_count());
  const auto reaches = [&](const Node* value, const Block* block) {
    return value->is_constant() ||
           (is_defined[value->id] && value->kind != Kind::None && value->block->dominates(block));
  };
  for (const Block* block : graph.blocks) {
    if (const auto fault = check_shape(*block); !fault.empty()) return format("B{} {}", block->id, fault);
    for (const Node* phi : block->phis) is_defined[phi->id] = true;
    for (Node* node : block->nodes) {
      if (node->block != block) return format("node {} names the wrong block", node->id);
      if (node->does(kSafepoint) && node->snapshot == nullptr) return format("node {} has no snapshot", node->id);
      const Node* missing = nullptr;
      node->for_each_use([&](const Node* used) {
        if (!reaches(used, block)) missing = used;
      });
      if (missing != nullptr) return format("node {} uses {}, which does not dominate it", node->id, missing->id);
      is_defined[node->id] = true;
    }
    for (const Block* successor : block->successors) {
      for (const Node* phi : successor->phis) {
        const size_t position = successor->position_of(block);
        if (position < phi->inputs.size() && !reaches(phi->inputs[position], block)) {
          return format("phi {} has an input that does not dominate B{}", phi->id, block->id);
        }
      }
    }
  }
  return {};
}

}  // namespace dewar::compiler
