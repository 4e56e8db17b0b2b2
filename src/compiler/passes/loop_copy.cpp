// Copies the blocks, then gives the code after the loop a phi wherever a value may come from either copy.
#include "compiler/passes/loop_copy.h"

#include <algorithm>

#include "compiler/passes/loops.h"

namespace dewar::compiler {
namespace {

constexpr size_t kMostNodes = 120;
// Also bounds the depth of value_in().
constexpr size_t kMostBlocksInGraph = 1500;
constexpr float kLeastTurns = 4;
constexpr float kLeastFrequency = 1;

std::span<Block* const> blocks_of(const Graph& graph, const Loop& loop) {
  return std::span(graph.blocks).subspan(loop.header->id, loop.last->id - loop.header->id + 1);
}

}  // namespace

bool LoopCopy::is_worthwhile(const Graph& graph, const Loop& loop) {
  if (loop.preheader() == nullptr || loop.header->is_cold || graph.blocks.size() > kMostBlocksInGraph ||
      loop.header->frequency < std::max(kLeastFrequency, kLeastTurns * loop.preheader()->frequency)) {
    return false;
  }
  size_t nodes = 0;
  for (const Block* block : blocks_of(graph, loop)) {
    // A landing pad cannot be shared.
    if (block->loop != &loop || block->terminator()->is(Opcode::CallOutcome)) return false;
    nodes += block->nodes.size();
  }
  return nodes <= kMostNodes;
}

LoopCopy::LoopCopy(Graph& graph, const Loop& loop) : graph_(graph), loop_(loop) {
  const size_t block_count = graph.blocks.size();
  copy_blocks();
  join_exits();
  repair_uses(block_count);
}

Node* LoopCopy::of(Node* value) const {
  const auto found = nodes_.find(value);
  return found != nodes_.end() ? found->second : value;
}

void LoopCopy::copy_blocks() {
  const List<Block*> originals(blocks_of(graph_, loop_).begin(), blocks_of(graph_, loop_).end());
  for (const Block* original : originals) {
    Block* block = blocks_.emplace_back(graph_.new_block(original->frequency));
    block->is_cold = original->is_cold;
    for (const auto list : {&Block::phis, &Block::nodes}) {
      for (Node* node : original->*list) (block->*list).emplace_back(nodes_[node] = graph_.clone(*node))->block = block;
    }
  }
  for (const Block* original : originals) {
    Block* block = of(original);
    for (const auto list : {&Block::predecessors, &Block::successors}) {
      for (Block* other : original->*list) (block->*list).push_back(loop_.contains(other) ? of(other) : other);
    }
    for (const auto list : {&Block::phis, &Block::nodes}) {
      for (Node* node : block->*list) substitute_uses(*node, [&](Node* value) { return of(value); });
    }
  }
}

// Each way out starts a block of its own, which now gets an edge from either copy.
void LoopCopy::join_exits() {
  for (size_t index = 0; index < blocks_.size(); ++index) {
    Block* original = graph_.blocks[loop_.header->id + index];
    for (size_t position = 0; position < original->successors.size(); ++position) {
      Block* exit = original->successors[position];
      if (loop_.contains(exit)) continue;
      exit->predecessors.clear();
      for (Block* from : {original, blocks_[index]}) {
        Block* edge = from->successors[position] = graph_.new_block(exit->frequency / 2);
        edge->is_cold = exit->is_cold;
        edge->predecessors.push_back(from);
        graph_.end_with_jump(edge, exit);
      }
      exits_.push_back(exit);
    }
  }
}

// For a block outside the loop that the value's definition dominated.
Node* LoopCopy::value_in(Block* block, Node* value) {
  while (block->predecessors.size() == 1) block = block->predecessors[0];
  Node*& merged = merged_[(uint64_t{block->id} << 32) | value->id];
  if (merged != nullptr) return merged;
  Node* phi = merged = graph_.new_phi(block, value->kind, make_array(block->predecessors.size(), value));
  phi->type = value->type;
  if (std::ranges::count(exits_, block) != 0) {
    phi->inputs[1] = of(value);
  } else {
    std::ranges::transform(block->predecessors, phi->inputs.begin(),
                           [&](Block* from) { return value_in(from, value); });
  }
  return phi;
}

void LoopCopy::repair_uses(size_t block_count) {
  const uint32_t node_count = graph_.node_count();
  for (size_t id = 0; id < block_count; ++id) {
    Block* block = graph_.blocks[id];
    if (loop_.contains(block)) continue;
    for (size_t index = 0; index < block->phis.size() && block->phis[index]->id < node_count; ++index) {
      const std::span<Node*> inputs = block->phis[index]->inputs;
      for (size_t position = 0; position < inputs.size(); ++position) {
        if (loop_.defines(inputs[position]))
          inputs[position] = value_in(block->predecessors[position], inputs[position]);
      }
    }
    if (id < loop_.header->id) continue;
    for (Node* node : block->nodes) {
      substitute_uses(*node, [&](Node* value) { return loop_.defines(value) ? value_in(block, value) : value; });
    }
  }
}

}  // namespace dewar::compiler
