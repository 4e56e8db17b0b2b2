// The basic blocks of a method's register form, and which registers matter where. The collector's maps and the
// compiler both read it.
#pragma once

#include <vector>

#include "base/bit_set.h"
#include "interpreter/register_code.h"

namespace dewar {

struct FlowBlock {
  uint32_t start, end;  // pcs. A block is wholly inside or outside each handler's range.
  // Block numbers, each once. `handlers` is empty unless some instruction here throws, or the block is polled.
  std::vector<uint32_t> successors;
  std::vector<uint32_t> handlers;
  BitSet live_in;
  // The entry, or the target of a backward branch: Thread.stop may throw just before its first instruction.
  bool is_polled = false;
};

class Flow {
 public:
  explicit Flow(const Method& method);  // It is translated.

  // In pc order; block 0 is the entry, and may be the target of a branch. Some may be unreachable.
  [[nodiscard]] const std::vector<FlowBlock>& blocks() const { return blocks_; }
  [[nodiscard]] uint32_t block_at(uint32_t pc) const;

  // Visits the block's instructions, last first, each with the registers that are live before it, and those that are
  // live across it: read later by a handler or (but for its result) after it.
  void walk_backwards(uint32_t block,
                      FunctionRef<void(const Instruction&, const BitSet& before, const BitSet& across)> visit) const;

  // What each register holds, on every path, before the instruction that covers `pc`; None if they disagree.
  [[nodiscard]] std::vector<Kind> kinds_at(uint32_t pc);

 private:
  void find_blocks();
  void find_liveness();
  void find_kinds();
  void link_block(FlowBlock& block, uint32_t number);
  [[nodiscard]] BitSet live_into(const std::vector<uint32_t>& numbers) const;

  const Method& method_;
  std::vector<FlowBlock> blocks_;
  std::vector<std::vector<Kind>> kinds_in_;  // Found on first use.
};

}  // namespace dewar
