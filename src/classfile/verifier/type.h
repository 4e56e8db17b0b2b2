// A verification type (JVMS 4.10.1.2) in one word: a number of array dimensions and an element.
#pragma once

#include "classfile/descriptor.h"

namespace dewar {

class VerificationType {
 public:
  // The first seven are numbered as in a StackMapTable. A long or a double is followed by its second half.
  enum Simple : uint8_t {
    Top,
    Int,
    Float,
    Double,
    Long,
    Null,
    UninitializedThis,
    DoubleHalf,
    LongHalf,
    Boolean,  // This and the next three occur only as array elements.
    Byte,
    Char,
    Short,
    SimpleCount,
  };
  static constexpr uint32_t kMaxClassCount = (1 << 24) - (1 << 17);

  constexpr VerificationType(Simple simple = Top) : bits_(simple) {}
  static constexpr VerificationType uninitialized(uint32_t offset) { return from_bits(SimpleCount + offset); }
  static constexpr VerificationType of_class(uint32_t number) { return from_bits(kFirstClass + number); }
  // As an array's element. Void gives Top.
  static constexpr VerificationType of_primitive(BasicType type) {
    constexpr Simple kTypes[] = {Boolean, Char, Float, Double, Byte, Short, Int, Long, Top, Top};
    return kTypes[static_cast<int>(type) - static_cast<int>(BasicType::Boolean)];
  }

  constexpr bool operator==(const VerificationType&) const = default;
  [[nodiscard]] constexpr uint32_t bits() const { return bits_; }

  [[nodiscard]] constexpr bool is_wide() const { return bits_ == Double || bits_ == Long; }
  [[nodiscard]] constexpr bool is_half() const { return bits_ == DoubleHalf || bits_ == LongHalf; }
  [[nodiscard]] constexpr VerificationType half() const { return bits_ == Long ? LongHalf : DoubleHalf; }
  [[nodiscard]] constexpr bool is_array() const { return bits_ >= kDimension; }
  [[nodiscard]] constexpr bool is_class_or_array() const { return bits_ >= kFirstClass; }
  [[nodiscard]] constexpr bool is_new() const { return bits_ >= SimpleCount && bits_ < kFirstClass; }

  // Initialised or not.
  [[nodiscard]] constexpr bool is_reference() const {
    return bits_ >= SimpleCount || bits_ == Null || bits_ == UninitializedThis;
  }

  [[nodiscard]] constexpr uint32_t new_offset() const { return bits_ - SimpleCount; }
  [[nodiscard]] constexpr uint32_t class_number() const { return bits_ - kFirstClass; }
  [[nodiscard]] constexpr uint32_t dimensions() const { return bits_ / kDimension; }
  [[nodiscard]] constexpr VerificationType component(uint32_t depth = 1) const {
    return from_bits(bits_ - (depth * kDimension));
  }
  [[nodiscard]] constexpr VerificationType array(uint32_t depth = 1) const {
    return from_bits(bits_ + (depth * kDimension));
  }
  // What a value of this type is in a local variable or on the stack.
  [[nodiscard]] constexpr VerificationType promoted() const { return bits_ >= Boolean && bits_ <= Short ? Int : *this; }

 private:
  static constexpr uint32_t kDimension = 1 << 24;
  static constexpr uint32_t kFirstClass = kDimension - kMaxClassCount;

  static constexpr VerificationType from_bits(uint32_t bits) {
    VerificationType type;
    type.bits_ = bits;
    return type;
  }

  uint32_t bits_;
};

}  // namespace dewar
