// What a compiled frame holds at an exit, in a compact form. Numbers are in base 128, low digit first.
//
//   exit     flags (one byte); [landing pad's offset (four bytes)]; frame's offset; objects' offset, or 0;
//            count; that many places of references
//   frame    caller's offset, or 0; method's symbol; pc; count; that many pairs of a register and a value
//   objects  count; that many of: its number; class's symbol; length; count; that many parts
//   part     offset; type; value
//   value    (number << 2) | ValueTag
//
// A place is a machine register, or kRegisterCount plus a word of the frame. Exits share the frames that are equal.
#pragma once

#include <cstring>

#include "compiler/backend/registers.h"
#include "compiler/traps.h"
#include "interpreter/transitions.h"

namespace dewar::compiler {

enum class ValueTag : uint8_t {
  Place,
  SmallNumber,
  Root,
  Other,  // With 0, the next number is the value's bits; else the number is a virtual object's.
};

struct ExitFlags {
  Trap trap : 4;
  Resumption resumption : 2;
  bool has_handlers : 1;
  bool has_landing_pad : 1;
};
static_assert(sizeof(ExitFlags) == 1 && static_cast<int>(Trap::Improved) < 16);

template <typename Container>
void append_number(Container& bytes, uint64_t number) {
  for (; number >= 0x80; number >>= 7) bytes.push_back(static_cast<uint8_t>(number | 0x80));
  bytes.push_back(static_cast<uint8_t>(number));
}

class MapReader {
 public:
  explicit MapReader(const uint8_t* at) : at_(at) {}

  uint64_t number() {
    uint64_t value = *at_++;
    if (value < 0x80) [[likely]]
      return value;
    value &= 0x7f;
    for (int shift = 7; at_[-1] >= 0x80; shift += 7) value |= static_cast<uint64_t>(*at_++ & 0x7f) << shift;
    return value;
  }
  template <typename T>
  T fixed() {
    T value;
    std::memcpy(&value, std::exchange(at_, at_ + sizeof value), sizeof value);
    return value;
  }
  // A length, and that many bytes.
  Bytes run() {
    const size_t length = number();
    return {std::exchange(at_, at_ + length), length};
  }
  [[nodiscard]] const uint8_t* position() const { return at_; }

 private:
  const uint8_t* at_;
};

struct ExitMap {
  explicit ExitMap(const uint8_t* at)
      : rest(at),
        flags(rest.fixed<ExitFlags>()),
        landing_pad(flags.has_landing_pad ? rest.fixed<uint32_t>() : 0),
        frame_offset(rest.number()),
        objects_offset(rest.number()) {}

  MapReader rest;  // At the count of references.
  ExitFlags flags;
  uint32_t landing_pad;
  uint32_t frame_offset;
  uint32_t objects_offset;
};

struct FrameMap {
  explicit FrameMap(const uint8_t* at)
      : rest(at), caller_offset(rest.number()), method_symbol(rest.number()), pc(rest.number()) {}

  MapReader rest;  // At the count of registers.
  uint32_t caller_offset;
  uint32_t method_symbol;
  uint32_t pc;
};

inline Slot& slot_at(uintptr_t anchor, uint64_t place) {
  Slot* return_address = pointer_to<Slot>(anchor);
  return place < kRegisterCount ? *(return_address - 1 - place) : return_address[1 + place - kRegisterCount];
}

}  // namespace dewar::compiler
