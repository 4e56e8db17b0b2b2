// Where every value is at every node: the register allocator's result.
#pragma once

#include "compiler/backend/registers.h"
#include "compiler/ir/graph.h"

namespace dewar::compiler {

// Not in a register: in the value's own stack slot or, if it is a constant, nowhere.
inline constexpr Location kHome = 0xff;

// `target` differs from `source` when it is a phi.
struct Move {
  Node* source;
  Node* target;
  Location from, to;
};

struct LiveReference {
  const Node* value;
  Location location;
};

struct PlacedNode {
  Node* node;
  std::span<const Move> before;  // One after the other.
  std::span<Location> operands;
  Location result = kHome;
  std::span<const Location> snapshot;         // Its values, innermost frame first.
  std::span<const LiveReference> references;  // At a safepoint.
};

struct PlacedBlock {
  std::span<Location> phis;
  std::span<PlacedNode> nodes;
  List<Move> leaving;  // All at once, before its jump.
};

struct Home {
  static constexpr uint32_t kNoSlot = UINT32_MAX;

  uint32_t slot = kNoSlot;  // In words from the stack pointer.
  // The slot is written once, where the value is made, and the moves that would write it again are skipped.
  // Otherwise the slot is good only while the value is in no register.
  bool is_written_at_definition = false;
  bool is_address = false;  // An Int whose upper half must be zero.
};

struct Allocation {
  std::span<PlacedBlock> blocks;
  std::span<Home> homes;  // By node.
  uint32_t frame_words = 0;

  [[nodiscard]] bool is_needless(const Move& move) const {
    if (move.to != kHome) return move.from == move.to;
    return move.source == move.target && homes[move.source->id].is_written_at_definition;
  }
};

Allocation allocate_registers(Graph& graph);

// Where a call passes its input: kHome for the stack.
Location argument_location(const Node& call, size_t position);

}  // namespace dewar::compiler
