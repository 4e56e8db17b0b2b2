#pragma once

#include <bit>
#include <concepts>

#include "model/object.h"

namespace dewar {

// One Java value of any type: an interpreter register, an argument or a result. Booleans, bytes, chars and shorts are
// widened to int. The upper half of an int or a float means nothing.
struct Slot {
  uint64_t bits;

  Slot() = default;
  template <std::integral T>
  Slot(T value) : bits(sizeof(T) == 8 ? static_cast<uint64_t>(value) : static_cast<uint32_t>(value)) {}
  Slot(float value) : bits(std::bit_cast<uint32_t>(value)) {}
  Slot(double value) : bits(std::bit_cast<uint64_t>(value)) {}
  Slot(Object* value) : bits(address_of(value)) {}
  Slot(std::nullptr_t) : bits(0) {}
  Slot(const void*) = delete;  // Would otherwise pass as a boolean.

  template <typename T>
  [[nodiscard]] T as() const {
    if constexpr (std::is_pointer_v<T>) {
      return static_cast<T>(pointer_to<Object>(bits));
    } else if constexpr (std::is_same_v<T, bool>) {
      return static_cast<uint8_t>(bits) != 0;
    } else if constexpr (std::is_same_v<T, float>) {
      return std::bit_cast<float>(static_cast<uint32_t>(bits));
    } else if constexpr (std::is_same_v<T, double>) {
      return std::bit_cast<double>(bits);
    } else {
      return static_cast<T>(bits);
    }
  }
  // The slot itself, as a root for the collector to update.
  Object*& reference() { return *reinterpret_cast<Object**>(&bits); }
};

}  // namespace dewar
