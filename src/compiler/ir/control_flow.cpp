// Block order, dominators, loops and cold paths.
#include <algorithm>
#include <ranges>

#include "compiler/ir/graph.h"

namespace dewar::compiler {
namespace {

constexpr uint32_t kUnvisited = UINT32_MAX;
constexpr float kColdShare = 0.01F;

void number(List<Block*>& blocks) {
  for (uint32_t position = 0; position < blocks.size(); ++position) blocks[position]->id = position;
}

// A branch's likelier way is tried last, and so follows it in reverse postorder.
Block* successor_to_try(const Block& block, size_t turn) {
  const List<Block*>& next = block.successors;
  return next.size() == 2 && next[0]->weight() > next[1]->weight() * 1.1F ? next[1 - turn] : next[turn];
}

void order_reachable(List<Block*>& blocks) {
  for (Block* block : blocks) block->id = kUnvisited;
  List<Block*> order;
  order.reserve(blocks.size());
  List<Block*> path{blocks[0]};
  // Meanwhile `id` counts the successors that have been tried.
  blocks[0]->id = 0;
  while (!path.empty()) {
    Block* block = path.back();
    if (block->id == block->successors.size()) {
      order.push_back(block);
      path.pop_back();
    } else if (Block* next = successor_to_try(*block, block->id++); next->id == kUnvisited) {
      next->id = 0;
      path.push_back(next);
    }
  }
  for (const Block* block : blocks) {
    if (block->id != kUnvisited) continue;
    for (Block* successor : block->successors) {
      if (successor->id != kUnvisited) successor->remove_predecessor(block);
    }
  }
  blocks.assign(order.rbegin(), order.rend());
  number(blocks);
}

// One round settles a reducible graph. Each further round takes in what the last one learned from cycles that have
// several entries.
void find_dominators(const List<Block*>& blocks) {
  blocks[0]->set_dominator(nullptr);
  for (Block* block : std::span(blocks).subspan(1)) {
    Block* dominator = nullptr;
    for (Block* from : block->predecessors) {
      if (from->id < block->id) dominator = dominator == nullptr ? from : common_dominator(dominator, from);
    }
    block->set_dominator(dominator);
  }
  for (bool changed = true; changed;) {
    changed = false;
    List<Block*> dominators(blocks.size());
    for (Block* block : std::span(blocks).subspan(1)) {
      Block* dominator = block->dominator;
      for (Block* from : block->predecessors) dominator = common_dominator(dominator, from);
      changed |= dominator != block->dominator;
      dominators[block->id] = dominator;
    }
    if (!changed) break;
    for (Block* block : blocks) block->set_dominator(dominators[block->id]);
  }
}

Loop* outermost(Loop* loop) {
  while (loop->parent != nullptr) loop = loop->parent;
  return loop;
}

// Inner loops first, so that an outer one steps over each of them from any block to its header.
List<Loop*> find_loops(const List<Block*>& blocks) {
  List<Loop*> loops;
  List<Block*> work;
  for (Block* block : blocks) block->loop = nullptr;
  for (Block* header : std::views::reverse(blocks)) {
    for (Block* from : header->predecessors) {
      if (from->id >= header->id && header->dominates(from)) work.push_back(from);
    }
    if (work.empty()) continue;
    Loop* loop = header->loop = loops.emplace_back(make<Loop>(header));
    while (!work.empty()) {
      Block* block = work.back();
      work.pop_back();
      if (block->loop == nullptr) {
        block->loop = loop;
      } else if (Loop* inner = outermost(block->loop); inner != loop) {
        inner->parent = loop;
        block = inner->header;
      } else {
        continue;
      }
      work.insert(work.end(), block->predecessors.begin(), block->predecessors.end());
    }
  }
  for (Loop* loop : std::views::reverse(loops)) loop->depth = loop->parent == nullptr ? 1 : loop->parent->depth + 1;
  return loops;
}

// Gives each loop a run of positions as long as its body, and fills each run in the old order.
void make_loops_adjacent(List<Block*>& blocks, const List<Loop*>& loops) {
  List<uint32_t> size(blocks.size());
  List<uint32_t> next(blocks.size());
  for (const Block* block : blocks) {
    if (block->loop != nullptr) ++size[block->loop->header->id];
  }
  for (const Loop* loop : loops) {
    if (loop->parent != nullptr) size[loop->parent->header->id] += size[loop->header->id];
  }
  List<Block*> order(blocks.size());
  uint32_t next_outside = 0;
  const auto cursor = [&](const Loop* loop) -> uint32_t& {
    return loop == nullptr ? next_outside : next[loop->header->id];
  };
  for (Block* block : blocks) {
    if (block->is_loop_header()) {
      next[block->id] = cursor(block->loop->parent);
      cursor(block->loop->parent) += size[block->id];
    }
    order[cursor(block->loop)++] = block;
  }
  for (Loop* loop : loops) loop->last = order[cursor(loop) - 1];
  blocks = std::move(order);
  number(blocks);
}

// Beside the loop that it is in, or the whole method.
float share_of(const Block& block, const Block& entry) {
  const Loop* around = block.is_loop_header() ? block.loop->parent : block.loop;
  return block.frequency / (around != nullptr ? *around->header : entry).frequency;
}

// A block is cold if it was seldom run, or if every way out of it, or every way into it, is.
void spread_cold(const List<Block*>& blocks, bool is_measured) {
  for (Block* block : std::views::reverse(blocks)) {
    const bool is_abrupt = block->successors.empty() && !block->terminator()->is(Opcode::Return);
    block->is_cold |= block->successors.empty() ? is_abrupt : std::ranges::all_of(block->successors, &Block::is_cold);
  }
  for (Block* block : std::span(blocks).subspan(1)) {
    const float share = is_measured ? share_of(*block, *blocks[0]) : kColdShare;
    const bool follows_cold = std::ranges::all_of(
        block->predecessors, [&](const Block* from) { return from->is_cold || from->id >= block->id; });
    // A seldom entered loop may still take much of the time.
    block->is_cold |= share < kColdShare || (follows_cold && !(block->is_loop_header() && share > 10 * kColdShare));
  }
}

}  // namespace

void Graph::analyze_control_flow() {
  order_reachable(blocks);
  find_dominators(blocks);
  loops = find_loops(blocks);
  if (!loops.empty()) make_loops_adjacent(blocks, loops);
  spread_cold(blocks, effort == Effort::Full);
}

}  // namespace dewar::compiler
