// Xbyak encodes the instructions. Labels are our own, since its hash tables would cost more than all the encoding.
#pragma once

#define XBYAK_NO_EXCEPTION
#define XBYAK_NO_OP_NAMES
#include <xbyak/xbyak.h>

#include <array>

#include "compiler/backend/machine.h"
#include "runtime/threads/thread.h"

namespace dewar::compiler {

// In the processor's encoding, where flipping the low bit negates.
enum class Flags : uint8_t {
  Overflow,
  NoOverflow,
  Below,
  AboveOrEqual,
  Equal,
  NotEqual,
  BelowOrEqual,
  Above,
  Sign,
  NoSign,
  Parity,
  NoParity,
  Less,
  GreaterOrEqual,
  LessOrEqual,
  Greater,
  Always,
};
constexpr Flags operator!(Flags flags) { return static_cast<Flags>(static_cast<uint8_t>(flags) ^ 1); }

// Until it is bound, the fields that refer to it form a chain: each holds the distance back to the one before.
struct Target {
  static constexpr uint32_t kUnbound = UINT32_MAX;

  bool is_near = false;  // Within 127 bytes of every jump to it.
  uint32_t offset = kUnbound;
  uint32_t last_reference = 0;  // The end of that field.
};

class Assembler : public Xbyak::CodeGenerator {
 public:
  Assembler(uint8_t* buffer, size_t size) : CodeGenerator(size, buffer) {}

  [[nodiscard]] uint32_t offset() const { return static_cast<uint32_t>(getSize()); }
  void bind(Target& target);
  void jump(Target& target, Flags when = Flags::Always);
  // Makes the last four bytes, which end an instruction, the distance to the target.
  void refer_to(Target& target);
  // The opcode of a jump whose 32-bit distance follows.
  void start_far_jump(Flags when);
  void set_if(Flags when, const Xbyak::Reg32& result);
  void move_if(Flags when, const Xbyak::Reg& to, const Xbyak::Reg& from);

  [[nodiscard]] Xbyak::Address thread_word(size_t field) const { return qword[r15 + field]; }
  [[nodiscard]] Xbyak::Address absolute(uintptr_t address) const { return ptr[Xbyak::RegExp(address)]; }
  void load_class_id(const Xbyak::Reg64& to, const Xbyak::Reg64& object);
  void load_class(const Xbyak::Reg64& to, const Xbyak::Reg64& object);
  // The search for r11 in the AnswerCache of the class in r10. A read sets the zero flag if the entry is r11's.
  void start_probe(const Xbyak::Reg64& cache, const Xbyak::Reg64& position);
  void read_probe(const Xbyak::Reg64& cache, const Xbyak::Reg64& position, const Xbyak::Reg64& entry);

  // locks.cpp. Of the object in r10, which is kept. At `slow`, nothing has changed.
  void enter_thin_lock(Target& slow);
  void exit_thin_lock(Target& slow);

 private:
  [[nodiscard]] Xbyak::Address lock_count() const;
  [[nodiscard]] Xbyak::Address lock_entry(int above_top) const;
  void change_lock(LockState from, LockState to, Target& slow);
};

}  // namespace dewar::compiler
