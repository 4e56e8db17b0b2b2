// A second copy of a loop, which leaves by the same exits. Nothing enters it yet: that is for the caller to arrange,
// before it analyses the control flow again.
#pragma once

#include "compiler/ir/graph.h"

namespace dewar::compiler {

class LoopCopy {
 public:
  // Whether the loop is warm, innermost, has a preheader, and is small enough to copy.
  static bool is_worthwhile(const Graph& graph, const Loop& loop);

  // The copy's header has the same first predecessor as the original's, though that does not lead to it.
  LoopCopy(Graph& graph, const Loop& loop);

  [[nodiscard]] Block* of(const Block* block) const { return blocks_[block->id - loop_.header->id]; }

 private:
  Node* of(Node* value) const;
  void copy_blocks();
  void join_exits();
  Node* value_in(Block* block, Node* value);
  void repair_uses(size_t block_count);

  Graph& graph_;
  const Loop& loop_;
  List<Block*> blocks_;
  Map<Node*, Node*> nodes_;
  List<Block*> exits_;           // Each now has two predecessors: from the original, then from the copy.
  Map<uint64_t, Node*> merged_;  // By block and value.
};

}  // namespace dewar::compiler
