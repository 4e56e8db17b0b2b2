// A method in register form: immutable and position-independent, like the image that it was translated from. It is
// what the interpreter runs and what the compiler reads, so subroutines, stack shuffles, the locking of synchronized
// methods and the narrowing of results are dealt with once, in the translator. A `pc` counts units from the start.
//
// The arguments come first, one register each; then the other locals; then temporaries.
#pragma once

#include <span>
#include <string>

#include "base/function_ref.h"
#include "model/class.h"

namespace dewar {

using Unit = uint16_t;
using Register = uint16_t;

enum class Op : Unit {
#define OP(name, result, operands, flags) name,
#include "interpreter/ops.def"
#undef OP
  Count
};

enum class Kind : char { None = 'V', Int = 'I', Long = 'J', Float = 'F', Double = 'D', Reference = 'A' };

constexpr Kind kind_of(BasicType type) { return static_cast<Kind>("IIFDIIIJAV"[static_cast<int>(type) - 4]); }

enum OpFlag : uint8_t { kPlain = 0, kThrows = 1, kBranches = 2, kEndsFlow = 4 };

struct OpInfo {
  std::string_view name;
  char result;
  std::string_view operands;
  uint8_t flags;
};

inline constexpr OpInfo kOps[] = {
#define OP(name, result, operands, flags) {#name, result, operands, flags},
#include "interpreter/ops.def"
#undef OP
};

constexpr const OpInfo& info_of(Op op) { return kOps[static_cast<size_t>(op)]; }

// Positions, in units, within a call.
struct CallLayout {
  static constexpr int kSite = 1, kFrameSlots = 2, kCount = 3, kArguments = 4;
  static constexpr int kPaddedArguments = 4;
  static constexpr int length(int count) {
    return kArguments + (count < kPaddedArguments ? kPaddedArguments : count) + 1;
  }
};

// In search order. A handler with `catch_type` 0 catches everything.
struct Handler {
  uint32_t start, end, target;
  uint16_t catch_type;
};

// Sorted by pc; one for each instruction that throws, and for each target of a backward branch.
struct Position {
  uint32_t pc;
  uint32_t bytecode_index;
};

// The header; the units follow it directly.
struct alignas(4) RegisterCode {
  uint32_t unit_count;
  uint32_t handler_count;
  uint32_t position_count;
  uint32_t frame_bytes;  // With the frame's header.
  uint16_t register_count;
  uint16_t local_count;  // Registers that are not temporaries.
  uint16_t site_count;
  bool has_loops;

  [[nodiscard]] const Unit* units() const { return reinterpret_cast<const Unit*>(this + 1); }
  [[nodiscard]] std::span<const Handler> handlers() const {
    return {reinterpret_cast<const Handler*>(units() + align_up(unit_count, 2)), handler_count};
  }
  [[nodiscard]] std::span<const Position> positions() const {
    return {reinterpret_cast<const Position*>(handlers().data() + handler_count), position_count};
  }
  // Of the instruction that covers `pc`.
  [[nodiscard]] uint32_t bytecode_index(uint32_t pc) const;
};

// Translates the method and makes its sites, if nobody has yet. Its class is linked and it is not abstract. Any thread
// may call this; no safepoint. Null if the method is beyond the register form's limits.
const RegisterCode* translate(Method& method);

// One decoded instruction, for everything but the interpreter's handlers.
class Instruction {
 public:
  Instruction(const Method& method, uint32_t pc);

  [[nodiscard]] Op op() const { return static_cast<Op>(*at_); }
  [[nodiscard]] bool is(OpFlag flag) const { return (info_of(op()).flags & flag) != 0; }
  [[nodiscard]] bool is_call() const { return info_of(op()).result == '?'; }
  [[nodiscard]] uint32_t pc() const { return pc_; }
  [[nodiscard]] uint32_t next_pc() const { return pc_ + length_; }

  [[nodiscard]] Kind result_kind() const { return result_kind_; }
  [[nodiscard]] Register result() const { return is_call() ? at_[length_ - 1] : at_[1]; }
  // The registers that it reads, in order: a call's arguments.
  [[nodiscard]] std::span<const Register> inputs() const { return inputs_; }
  [[nodiscard]] int64_t immediate() const { return immediate_; }  // Sign-extended; the bits of a float or double.
  [[nodiscard]] bool has_site() const {
    return info_of(op()).operands.contains('s') || (is_call() && op() != Op::CallNative);
  }
  [[nodiscard]] uint16_t site() const { return site_; }

  [[nodiscard]] uint32_t target() const { return target_; }                         // Of a branch; a switch's default.
  void for_each_case(FunctionRef<void(int32_t key, uint32_t target)> visit) const;  // By rising key.

 private:
  [[nodiscard]] std::string_view call_descriptor() const;

  const Method* method_;
  const Unit* at_;
  uint32_t pc_;
  uint32_t length_ = 1;
  std::span<const Register> inputs_;
  int64_t immediate_ = 0;
  uint32_t target_ = 0;
  uint16_t site_ = 0;
  Kind result_kind_ = Kind::None;
};

std::string print_register_code(const Method& method);

}  // namespace dewar
