// Where each value is needed, over the blocks in their order.
#pragma once

#include "compiler/ir/graph.h"

namespace dewar::compiler {

// Each node has two positions: it reads its inputs at the first, and a safepoint's snapshot is read at the second.
// A block's phis share a pair before its first node.
struct Liveness {
  struct Use {
    uint32_t position;
    const Use* next;
  };
  struct Extent {
    uint32_t start, end;  // The positions of the phis and of the terminator.
    List<Node*> live_in;  // Without the phis.
  };

  explicit Liveness(Graph& graph);

  std::span<Extent> blocks;
  // By node: the places, in rising order, where code that is not cold wants it in a register.
  std::span<const Use*> uses;
};

}  // namespace dewar::compiler
