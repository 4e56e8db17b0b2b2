// Escape analysis: which allocations are only read, written and locked where they are known by name.
#pragma once

#include "compiler/ir/graph.h"

namespace dewar::compiler {

inline bool is_monitor(const Node& node) { return node.is(Opcode::MonitorEnter) || node.is(Opcode::MonitorExit); }

// An object, a short array or a box.
struct Candidate {
  Node* allocation;
  VirtualObject object;
  List<const Node*> writers;   // One store or monitor for each part; none for a box.
  List<Block*> escapes;        // Where its address is wanted. A phi wants it at the end of a predecessor.
  bool is_irregular = false;   // It has too many parts, or is accessed with differing widths.
  bool changes_later = false;  // Outside the block that makes it.
};

class Escapes {
 public:
  // Finds nothing if a cycle has several entries.
  explicit Escapes(const Graph& graph);

  [[nodiscard]] Candidate* candidate_of(const Node* node) const {
    return node->id < by_node_.size() ? by_node_[node->id] : nullptr;
  }
  template <typename Test>
  void drop_if(const Test& test) {
    std::erase_if(candidates, [&](Candidate* candidate) {
      if (!test(*candidate)) return false;
      by_node_[candidate->allocation->id] = nullptr;
      return true;
    });
  }

  List<Candidate*> candidates;

 private:
  std::span<Candidate*> by_node_;
};

struct Compilation;
// Whether it changed the graph, which makes `escapes` stale.
bool sink_allocations(const Compilation& compilation, const Escapes& escapes);

}  // namespace dewar::compiler
