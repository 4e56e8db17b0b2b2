// The order in which blocks become code.
#pragma once

#include "compiler/backend/allocation.h"

namespace dewar::compiler {

struct Layout {
  Layout(const Graph& graph, const Allocation& allocation);

  List<const Block*> order;  // Warm blocks, then cold ones.
  // By id: the block itself; or, if it would only jump, the one where the jumps end.
  std::span<const Block*> destinations;
  std::span<bool> is_aligned;  // By id: it is the top of an innermost loop.
};

}  // namespace dewar::compiler
