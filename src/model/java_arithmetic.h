// Java's arithmetic where it differs from C++'s: wrapping, masked shifts, saturating conversions (JVMS 6.5).
#pragma once

#include <bit>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace dewar::java {

template <typename T>
using Wrapping = typename std::conditional_t<std::is_integral_v<T>, std::make_unsigned<T>, std::type_identity<T>>::type;

template <typename T>
constexpr T add(T left, T right) {
  return static_cast<T>(static_cast<Wrapping<T>>(left) + static_cast<Wrapping<T>>(right));
}
template <typename T>
constexpr T subtract(T left, T right) {
  return static_cast<T>(static_cast<Wrapping<T>>(left) - static_cast<Wrapping<T>>(right));
}
template <typename T>
constexpr T multiply(T left, T right) {
  return static_cast<T>(static_cast<Wrapping<T>>(left) * static_cast<Wrapping<T>>(right));
}
template <typename T>
constexpr T negate(T value) {
  return static_cast<T>(-static_cast<Wrapping<T>>(value));
}

// An integer divisor is not 0.
template <typename T>
constexpr T divide(T left, T right) {
  if (std::is_integral_v<T> && right == -1) return negate(left);
  return left / right;
}
// As std::fmod, which takes a step for each bit of the quotient. The result is exact, so it serves floats too.
inline double floating_remainder(double left, double right) {
  constexpr int kFractionBits = 52;
  constexpr int kMostShift = 63;
  const auto exponent_of = [](double value) {
    return static_cast<int>(std::bit_cast<uint64_t>(value) >> kFractionBits) & 0x7ff;
  };
  const auto significand_of = [](double value) {
    return (std::bit_cast<uint64_t>(value) & ((uint64_t{1} << kFractionBits) - 1)) | (uint64_t{1} << kFractionBits);
  };
  if (std::abs(left) < std::abs(right)) return left;
  if (!std::isfinite(left) || !std::isnormal(right) || exponent_of(right) <= kFractionBits)
    return std::fmod(left, right);
  const uint64_t divisor = significand_of(right);
  uint64_t rest = significand_of(left);
  int gap = exponent_of(left) - exponent_of(right);
  do {
    const int shift = gap < kMostShift ? gap : kMostShift;
    rest = static_cast<uint64_t>((static_cast<unsigned __int128>(rest) << shift) % divisor);
    gap -= shift;
  } while (gap > 0);
  const auto unit = std::bit_cast<double>(static_cast<uint64_t>(exponent_of(right) - kFractionBits) << kFractionBits);
  return std::copysign(static_cast<double>(static_cast<int64_t>(rest)) * unit, left);
}
template <typename T>
constexpr T remainder(T left, T right) {
  if constexpr (std::is_integral_v<T>) {
    return right == -1 ? 0 : left % right;
  } else {
    return static_cast<T>(floating_remainder(left, right));
  }
}

template <std::integral T>
constexpr T bit_and(T left, T right) {
  return left & right;
}
template <std::integral T>
constexpr T bit_or(T left, T right) {
  return left | right;
}
template <std::integral T>
constexpr T bit_xor(T left, T right) {
  return left ^ right;
}

template <typename T>
inline constexpr int kShiftMask = (8 * sizeof(T)) - 1;

template <std::integral T>
constexpr T shift_left(T value, T count) {
  return static_cast<T>(static_cast<Wrapping<T>>(value) << (count & kShiftMask<T>));
}
template <std::integral T>
constexpr T shift_right(T value, T count) {
  return value >> (count & kShiftMask<T>);
}
template <std::integral T>
constexpr T shift_right_unsigned(T value, T count) {
  return static_cast<T>(static_cast<Wrapping<T>>(value) >> (count & kShiftMask<T>));
}

template <typename To, typename From>
constexpr To convert(From value) {
  if constexpr (std::is_floating_point_v<From> && std::is_integral_v<To>) {
    constexpr auto kLowest = static_cast<From>(std::numeric_limits<To>::min());
    if (!(value > kLowest && value < -kLowest)) [[unlikely]] {
      if (std::isnan(value)) return 0;
      return value < 0 ? std::numeric_limits<To>::min() : std::numeric_limits<To>::max();
    }
  }
  return static_cast<To>(value);
}

// -1, 0 or 1; `Unordered` if either is NaN.
template <typename T, int Unordered = -1>
constexpr int compare(T left, T right) {
  if constexpr (Unordered > 0) return static_cast<int>(!(left <= right)) - static_cast<int>(left < right);
  return static_cast<int>(left > right) - static_cast<int>(!(left >= right));
}

}  // namespace dewar::java
