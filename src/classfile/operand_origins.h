// Which instructions pushed the operands of which others. It serves messages, so a loop's body is looked at only once.
#pragma once

#include <map>
#include <vector>

#include "classfile/bytecodes.h"

namespace dewar {

class OperandOrigins {
 public:
  static constexpr uint16_t kUnknown = UINT16_MAX;  // Also where paths disagree.

  struct Origins {
    uint16_t first = kUnknown;   // Of the deepest slot that the instruction pops: its receiver, object or array.
    uint16_t second = kUnknown;  // Of the slot above: an array's index.
    uint64_t stored_locals = 0;  // Among the first 64, on some path from the method's or a handler's start.
  };

  // Follows the code until it reaches `goal`.
  OperandOrigins(const ClassImage& image, const CodeAttribute& code, uint32_t goal);

  [[nodiscard]] const Origins& of(uint32_t index) const { return origins_[index]; }

 private:
  struct State {
    std::vector<uint16_t> stack;
    uint64_t stored_locals = 0;
  };

  bool step(uint32_t index, State& state);
  void flow_to(uint32_t target, const State& state);

  const ClassImage& image_;
  Bytes bytecode_;
  std::vector<Origins> origins_;
  std::vector<bool> visited_;
  std::map<uint32_t, State> pending_;
  size_t copied_slots_ = 0;
};

}  // namespace dewar
