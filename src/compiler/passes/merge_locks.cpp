// Removes locking that nothing can observe, as nothing in between could wait or leave the frame: taking a lock that is
// already held, and letting one go between two regions, as in `buffer.append(a).append(b)`. A guard between two regions
// lets the lock go only when it fails.
#include <algorithm>

#include "compiler/passes/passes.h"

namespace dewar::compiler {
namespace {

constexpr size_t kMostGuardsBetween = 4;  // Each costs a cold copy of the exit.

// A guard that now runs with a lock that its snapshot does not hold.
struct CoveredGuard {
  Node* guard;
  const Node* exit;
};

bool may_observe_locks(const Node& node) { return node.snapshot != nullptr || node.does(kOrders | kCalls); }

void join_regions(Block& block, List<CoveredGuard>& covered) {
  Node** exit = nullptr;
  List<Node*> guards;
  for (Node*& node : block.nodes) {
    if (node->is(Opcode::MonitorEnter) && exit != nullptr && (*exit)->inputs[0] == node->inputs[0]) {
      for (Node* guard : guards) covered.emplace_back(guard, *exit);
      *std::exchange(exit, nullptr) = node = nullptr;
    } else if (node->is(Opcode::MonitorExit)) {
      exit = &node;
      guards.clear();
    } else if (node->is(Opcode::Guard) && guards.size() < kMostGuardsBetween) {
      guards.push_back(node);
    } else if (may_observe_locks(*node)) {
      exit = nullptr;
    }
  }
  std::erase(block.nodes, nullptr);
}

void drop_nested_regions(Block& block) {
  const Node* held = nullptr;  // What the last locking took, if it took anything.
  Node** nested = nullptr;
  for (Node*& node : block.nodes) {
    if (node->is(Opcode::MonitorEnter)) {
      nested = std::exchange(held, node->inputs[0]) == node->inputs[0] ? &node : nullptr;
    } else if (node->is(Opcode::MonitorExit) && nested != nullptr && node->inputs[0] == held) {
      *std::exchange(nested, nullptr) = node = nullptr;
    } else if (may_observe_locks(*node)) {
      nested = nullptr;
      if (node->is(Opcode::MonitorExit)) held = nullptr;
    }
  }
  std::erase(block.nodes, nullptr);
}

// The guard becomes a branch, whose other way unlocks and then deoptimises.
void unlock_on_failure(Graph& graph, Node* guard, const Node& exit) {
  Block* block = guard->block;
  Block* rest = graph.split(block, std::ranges::find(block->nodes, guard) - block->nodes.begin() + 1);
  Block* failure = graph.new_block(0);
  Node* leave = graph.new_node(Opcode::Deoptimize, Kind::None);
  leave->trap = guard->trap;
  leave->snapshot = std::exchange(guard->snapshot, nullptr);
  failure->nodes = {graph.clone(exit), leave};
  for (Node* node : failure->nodes) node->block = failure;
  guard->op = Opcode::Branch;
  block->add_successor(rest);
  block->add_successor(failure);
}

}  // namespace

void merge_locks(const Compilation& compilation) {
  Graph& graph = compilation.graph;
  List<CoveredGuard> covered;
  for (Block* block : graph.blocks) {
    join_regions(*block, covered);
    drop_nested_regions(*block);
  }
  for (const auto& [guard, exit] : covered) unlock_on_failure(graph, guard, *exit);
  if (!covered.empty()) graph.analyze_control_flow();
}

}  // namespace dewar::compiler
