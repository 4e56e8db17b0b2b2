// Where a loop branches on something invariant and both ways are warm, tests that once and runs a copy for each way.
#include <algorithm>

#include "compiler/ir/editor.h"
#include "compiler/passes/loop_copy.h"
#include "compiler/passes/passes.h"

namespace dewar::compiler {
namespace {

constexpr int kMostCopies = 4;
constexpr float kLeastShare = 0.3F;

Block* find_invariant_branch(const Graph& graph, const Loop& loop) {
  for (uint32_t id = loop.header->id; id <= loop.last->id; ++id) {
    Block* block = graph.blocks[id];
    const Node* branch = block->terminator();
    if (branch->is(Opcode::Branch) && is_comparison(branch->predicate) &&
        block->frequency >= kLeastShare * loop.header->frequency &&
        std::ranges::none_of(branch->inputs, [&](const Node* input) { return loop.defines(input); })) {
      return block;
    }
  }
  return nullptr;
}

bool unswitch(const Compilation& compilation, const Loop& loop) {
  Graph& graph = compilation.graph;
  Block* block = LoopCopy::is_worthwhile(graph, loop) ? find_invariant_branch(graph, loop) : nullptr;
  if (block == nullptr) return false;
  Editor editor(graph, compilation.program);
  editor.block = loop.preheader();
  const LoopCopy copy(graph, loop);
  editor.block->nodes.pop_back();
  editor.block->successors.clear();
  editor.append(editor.new_test(Opcode::Branch, Kind::None, Check::of(*block->terminator())));
  for (size_t way = 0; Block * header : {loop.header, copy.of(loop.header)}) {
    Block* entry = graph.new_block(editor.block->frequency);
    editor.block->add_successor(entry);
    graph.end_with_jump(entry, header);
    header->predecessors.pop_back();
    header->predecessors[0] = entry;
    Block* decided = way == 0 ? block : copy.of(block);
    decided->successors[way]->frequency = decided->frequency;
    graph.keep_only_successor(decided, way++);
  }
  return true;
}

}  // namespace

void unswitch_loops(const Compilation& compilation) {
  Graph& graph = compilation.graph;
  for (int copies = 0; copies < kMostCopies; ++copies) {
    if (std::ranges::none_of(graph.loops, [&](const Loop* loop) { return unswitch(compilation, *loop); })) return;
    graph.analyze_control_flow();
    remove_redundant_phis(compilation);
    simplify_control_flow(compilation);
    hoist_invariants(compilation);
  }
}

}  // namespace dewar::compiler
