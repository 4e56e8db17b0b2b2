// The lengths of instructions.
#include "classfile/bytecodes.h"

namespace dewar {
namespace {

uint64_t wide_length(Bytecode modified) {
  using enum Bytecode;
  if (modified == Iinc) return 6;
  const bool names_local =
      (modified >= Iload && modified <= Aload) || (modified >= Istore && modified <= Astore) || modified == Ret;
  return names_local ? 4 : 0;
}

uint64_t switch_length(Bytes bytecode, uint32_t index) {
  const bool is_dense = static_cast<Bytecode>(bytecode[index]) == Bytecode::Tableswitch;
  const uint64_t words = (index + 4) & ~3U;
  const uint64_t entries = words + (is_dense ? 12 : 8);
  if (entries > bytecode.size()) return 0;
  const auto word = [&](size_t position) -> int64_t {
    return static_cast<int32_t>(read_u32(&bytecode[words + (4 * position)]));
  };
  const int64_t count = is_dense ? word(2) - word(1) + 1 : word(1);
  if (count < (is_dense ? 1 : 0)) return 0;
  return entries + (count * (is_dense ? 4 : 8)) - index;
}

}  // namespace

uint32_t instruction_length(Bytes bytecode, uint32_t index) {
  if (index >= bytecode.size() || bytecode[index] >= std::size(kBytecodes)) return 0;
  const auto code = static_cast<Bytecode>(bytecode[index]);
  const size_t left = bytecode.size() - index;
  uint64_t length = info_of(code).length;
  if (length == 0 && left > 1) {
    length = code == Bytecode::Wide ? wide_length(static_cast<Bytecode>(bytecode[index + 1]))
                                    : switch_length(bytecode, index);
  }
  return length <= left ? static_cast<uint32_t>(length) : 0;
}

}  // namespace dewar
