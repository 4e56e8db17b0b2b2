// What the passes that work on loops share.
#pragma once

#include "base/function_ref.h"
#include "compiler/ir/graph.h"
#include "compiler/program.h"

namespace dewar::compiler {

// One bit for each alias class.
inline uint32_t aliases_written_by(const Node& node) {
  if (node.does(kOrders)) return UINT32_MAX;
  return node.does(kWrites) ? 1U << node.alias : 0;
}
// By the id of each loop's header.
std::span<const uint32_t> aliases_written_in_loops(const Graph& graph);

// The snapshot with other values. Frames that do not change are shared.
Snapshot* substitute(Snapshot* snapshot, FunctionRef<Node*(Node*)> value_for);
void substitute_uses(Node& node, FunctionRef<Node*(Node*)> value_for);
// The state in which the interpreter would start the loop, for checks that are moved out of it. Null if the loop has no
// preheader, that state is not known, or such a check has failed.
Snapshot* entry_snapshot(const Program& program, const Loop& loop);
// The blocks that every whole iteration runs, header first.
List<Block*> backbone_of(const Loop& loop);

}  // namespace dewar::compiler
