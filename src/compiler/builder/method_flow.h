// What the builder needs to know of one method's register form: which blocks are worth compiling, in what order, and
// what its loops change.
#pragma once

#include "compiler/program.h"
#include "interpreter/flow.h"

namespace dewar::compiler {

struct Step {
  Instruction instruction;
  // As in Flow::walk_backwards(), but only for an instruction that throws.
  std::span<const Register> before;
  std::span<const Register> across;
};

class MethodFlow {
 public:
  struct Region {
    bool is_reached = false;
    bool is_pruned = false;  // It has never run, so the interpreter takes over at its start.
    bool is_header = false;  // An edge that closes a cycle leads here.
    bool is_handler = false;
    bool ends_in_throw = false;
    uint32_t loop_depth = 0;
    uint32_t size = 0;
    std::span<const Register> live_in;
    std::span<bool> assigned;  // Of a header: by register, whether its loop may write that.
    List<uint32_t> predecessors;
    List<Step> steps;
  };

  MethodFlow(Program& program, Method& method, uint32_t entry_pc, bool may_prune);

  // Numbers of the blocks that are reached, in reverse postorder.
  [[nodiscard]] std::span<const uint32_t> order() const { return order_; }
  [[nodiscard]] const Region& region(uint32_t number) const { return regions_[number]; }
  std::span<const Step> steps(uint32_t number);
  // Whether the instruction's site is linked when it first runs, whatever its operands.
  static bool marks_its_site(const Instruction& instruction);

  Flow flow;
  bool prunes;
  bool catches;                 // Its handlers are compiled.
  bool is_irreducible = false;  // A cycle can be entered at several places.
  uint32_t size = 0;            // The instructions that would be compiled.

 private:
  void scan(Program& program, uint32_t number);
  void find_loop(uint32_t header, std::span<const uint32_t> latches);

  Method& method_;
  List<Region> regions_;
  List<uint32_t> order_;
};

}  // namespace dewar::compiler
