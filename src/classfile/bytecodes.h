// The instruction set (JVMS 6), and how to step over instructions.
#pragma once

#include "classfile/class_image.h"

namespace dewar {

enum class Bytecode : uint8_t {
#define BYTECODE(name, mnemonic, length, effect) name,
#include "classfile/bytecodes.def"
#undef BYTECODE
};

struct BytecodeInfo {
  std::string_view mnemonic;
  uint8_t length;
  std::string_view effect;
};

inline constexpr BytecodeInfo kBytecodes[] = {
#define BYTECODE(name, mnemonic, length, effect) {mnemonic, length, effect},
#include "classfile/bytecodes.def"
#undef BYTECODE
};

constexpr const BytecodeInfo& info_of(Bytecode code) { return kBytecodes[static_cast<size_t>(code)]; }

// The length of the instruction at `index`, or 0 if it is no instruction or runs past the end.
uint32_t instruction_length(Bytes bytecode, uint32_t index);

// The target of a conditional branch, goto or jsr whose length has been checked. It may be out of range.
inline uint32_t branch_target(Bytes bytecode, uint32_t index) {
  const uint8_t* at = &bytecode[index];
  return index +
         (static_cast<Bytecode>(*at) >= Bytecode::GotoW ? read_u32(at + 1) : static_cast<int16_t>(read_u16(at + 1)));
}

struct LocalOperand {
  Bytecode code;  // The general form: Iload for iload_2 and for wide iload.
  uint16_t slot;
};

// For a load, a store, iinc, ret or wide whose length has been checked.
inline LocalOperand local_operand(const uint8_t* instruction) {
  using enum Bytecode;
  const auto code = static_cast<Bytecode>(*instruction);
  const auto implied = [&](Bytecode first, Bytecode general) {
    const unsigned step = *instruction - static_cast<unsigned>(first);
    return LocalOperand{static_cast<Bytecode>(static_cast<unsigned>(general) + (step / 4)),
                        static_cast<uint16_t>(step % 4)};
  };
  if (code >= Iload0 && code <= Aload3) return implied(Iload0, Iload);
  if (code >= Istore0 && code <= Astore3) return implied(Istore0, Istore);
  if (code == Wide) return {static_cast<Bytecode>(instruction[1]), read_u16(instruction + 2)};
  return {code, instruction[1]};
}

// Each instruction from pop to swap takes a group of stack slots and, under it, perhaps another. A dup copies the upper
// group to below the lower. A group holds whole values.
struct ShuffledGroups {
  uint8_t upper, lower;
};

inline ShuffledGroups shuffled_groups(Bytecode code) {
  static constexpr ShuffledGroups kGroups[] = {{1, 0}, {2, 0}, {1, 0}, {1, 1}, {1, 2}, {2, 0}, {2, 1}, {2, 2}, {1, 1}};
  return kGroups[static_cast<int>(code) - static_cast<int>(Bytecode::Pop)];
}

// A tableswitch or lookupswitch whose length has been checked. Targets are bytecode indices, not yet checked.
class SwitchTable {
 public:
  SwitchTable(Bytes bytecode, uint32_t index)
      : words_(bytecode.data() + ((index + 4) & ~3U)),
        index_(index),
        is_dense_(static_cast<Bytecode>(bytecode[index]) == Bytecode::Tableswitch) {}

  [[nodiscard]] uint32_t size() const { return is_dense_ ? word(2) - word(1) + 1 : word(1); }
  [[nodiscard]] int32_t key(uint32_t position) const {
    return static_cast<int32_t>(is_dense_ ? word(1) + position : word(2 + (2 * position)));
  }
  [[nodiscard]] uint32_t target(uint32_t position) const {
    return index_ + word(3 + (is_dense_ ? position : 2 * position));
  }
  [[nodiscard]] uint32_t default_target() const { return index_ + word(0); }

 private:
  [[nodiscard]] uint32_t word(size_t position) const { return read_u32(words_ + (4 * position)); }
  const uint8_t* words_;
  uint32_t index_;
  bool is_dense_;
};

}  // namespace dewar
