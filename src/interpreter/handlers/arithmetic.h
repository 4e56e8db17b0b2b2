// Moves, constants, arithmetic and conversions.
#pragma once

#include "interpreter/handlers/dispatch.h"
#include "model/java_arithmetic.h"

namespace dewar::handlers {

HANDLER(move) {
  write(frame, pc[1], frame->registers()[pc[2]]);
  NEXT(3);
}

template <typename Bits>
HANDLER(constant) {
  write(frame, pc[1], read_units<Bits>(pc + 2));
  NEXT(2 + (sizeof(Bits) / sizeof(Unit)));
}

HANDLER(constant_null) {
  write(frame, pc[1], nullptr);
  NEXT(2);
}

template <typename T, auto Operation>
HANDLER(unary) {
  write(frame, pc[1], Operation(read<T>(frame, pc[2])));
  NEXT(3);
}

template <typename From, typename To>
inline constexpr Function conversion = unary<From, java::convert<To, From>>;

// A long shift reads its int count as a long, and masks off the half that means nothing.
template <typename T, auto Operation>
HANDLER(binary) {
  write(frame, pc[1], Operation(read<T>(frame, pc[2]), read<T>(frame, pc[3])));
  NEXT(4);
}

template <typename T, auto Operation>
HANDLER(dividing) {
  const T divisor = read<T>(frame, pc[3]);
  if (divisor == 0) [[unlikely]]
    GO_TO(throw_new<KnownClass::ArithmeticException>);
  write(frame, pc[1], Operation(read<T>(frame, pc[2]), divisor));
  NEXT(4);
}

template <typename T, auto Operation>
HANDLER(with_immediate) {
  write(frame, pc[1], Operation(read<T>(frame, pc[2]), read_units<int32_t>(pc + 3)));
  NEXT(5);
}

inline constexpr Function kMoveInt = move;
inline constexpr Function kMoveLong = move;
inline constexpr Function kMoveFloat = move;
inline constexpr Function kMoveDouble = move;
inline constexpr Function kMoveReference = move;
inline constexpr Function kConstantInt = constant<uint32_t>;
inline constexpr Function kConstantLong = constant<uint64_t>;
inline constexpr Function kConstantFloat = constant<uint32_t>;
inline constexpr Function kConstantDouble = constant<uint64_t>;
inline constexpr Function kConstantNull = constant_null;
inline constexpr Function kAddInt = binary<int32_t, java::add<int32_t>>;
inline constexpr Function kSubtractInt = binary<int32_t, java::subtract<int32_t>>;
inline constexpr Function kMultiplyInt = binary<int32_t, java::multiply<int32_t>>;
inline constexpr Function kDivideInt = dividing<int32_t, java::divide<int32_t>>;
inline constexpr Function kRemainderInt = dividing<int32_t, java::remainder<int32_t>>;
inline constexpr Function kAndInt = binary<int32_t, java::bit_and<int32_t>>;
inline constexpr Function kOrInt = binary<int32_t, java::bit_or<int32_t>>;
inline constexpr Function kXorInt = binary<int32_t, java::bit_xor<int32_t>>;
inline constexpr Function kShiftLeftInt = binary<int32_t, java::shift_left<int32_t>>;
inline constexpr Function kShiftRightInt = binary<int32_t, java::shift_right<int32_t>>;
inline constexpr Function kShiftRightUnsignedInt = binary<int32_t, java::shift_right_unsigned<int32_t>>;
inline constexpr Function kAddIntImmediate = with_immediate<int32_t, java::add<int32_t>>;
inline constexpr Function kMultiplyIntImmediate = with_immediate<int32_t, java::multiply<int32_t>>;
inline constexpr Function kDivideIntImmediate = with_immediate<int32_t, java::divide<int32_t>>;
inline constexpr Function kRemainderIntImmediate = with_immediate<int32_t, java::remainder<int32_t>>;
inline constexpr Function kAndIntImmediate = with_immediate<int32_t, java::bit_and<int32_t>>;
inline constexpr Function kOrIntImmediate = with_immediate<int32_t, java::bit_or<int32_t>>;
inline constexpr Function kXorIntImmediate = with_immediate<int32_t, java::bit_xor<int32_t>>;
inline constexpr Function kShiftLeftIntImmediate = with_immediate<int32_t, java::shift_left<int32_t>>;
inline constexpr Function kShiftRightIntImmediate = with_immediate<int32_t, java::shift_right<int32_t>>;
inline constexpr Function kShiftRightUnsignedIntImmediate =
    with_immediate<int32_t, java::shift_right_unsigned<int32_t>>;
inline constexpr Function kAddLong = binary<int64_t, java::add<int64_t>>;
inline constexpr Function kSubtractLong = binary<int64_t, java::subtract<int64_t>>;
inline constexpr Function kMultiplyLong = binary<int64_t, java::multiply<int64_t>>;
inline constexpr Function kDivideLong = dividing<int64_t, java::divide<int64_t>>;
inline constexpr Function kRemainderLong = dividing<int64_t, java::remainder<int64_t>>;
inline constexpr Function kAndLong = binary<int64_t, java::bit_and<int64_t>>;
inline constexpr Function kOrLong = binary<int64_t, java::bit_or<int64_t>>;
inline constexpr Function kXorLong = binary<int64_t, java::bit_xor<int64_t>>;
inline constexpr Function kShiftLeftLong = binary<int64_t, java::shift_left<int64_t>>;
inline constexpr Function kShiftRightLong = binary<int64_t, java::shift_right<int64_t>>;
inline constexpr Function kShiftRightUnsignedLong = binary<int64_t, java::shift_right_unsigned<int64_t>>;
inline constexpr Function kAddLongImmediate = with_immediate<int64_t, java::add<int64_t>>;
inline constexpr Function kMultiplyLongImmediate = with_immediate<int64_t, java::multiply<int64_t>>;
inline constexpr Function kDivideLongImmediate = with_immediate<int64_t, java::divide<int64_t>>;
inline constexpr Function kRemainderLongImmediate = with_immediate<int64_t, java::remainder<int64_t>>;
inline constexpr Function kAndLongImmediate = with_immediate<int64_t, java::bit_and<int64_t>>;
inline constexpr Function kOrLongImmediate = with_immediate<int64_t, java::bit_or<int64_t>>;
inline constexpr Function kXorLongImmediate = with_immediate<int64_t, java::bit_xor<int64_t>>;
inline constexpr Function kShiftLeftLongImmediate = with_immediate<int64_t, java::shift_left<int64_t>>;
inline constexpr Function kShiftRightLongImmediate = with_immediate<int64_t, java::shift_right<int64_t>>;
inline constexpr Function kShiftRightUnsignedLongImmediate =
    with_immediate<int64_t, java::shift_right_unsigned<int64_t>>;
inline constexpr Function kAddFloat = binary<float, java::add<float>>;
inline constexpr Function kSubtractFloat = binary<float, java::subtract<float>>;
inline constexpr Function kMultiplyFloat = binary<float, java::multiply<float>>;
inline constexpr Function kDivideFloat = binary<float, java::divide<float>>;
inline constexpr Function kRemainderFloat = binary<float, java::remainder<float>>;
inline constexpr Function kAddDouble = binary<double, java::add<double>>;
inline constexpr Function kSubtractDouble = binary<double, java::subtract<double>>;
inline constexpr Function kMultiplyDouble = binary<double, java::multiply<double>>;
inline constexpr Function kDivideDouble = binary<double, java::divide<double>>;
inline constexpr Function kRemainderDouble = binary<double, java::remainder<double>>;
inline constexpr Function kNegateInt = unary<int32_t, java::negate<int32_t>>;
inline constexpr Function kNegateLong = unary<int64_t, java::negate<int64_t>>;
inline constexpr Function kNegateFloat = unary<float, java::negate<float>>;
inline constexpr Function kNegateDouble = unary<double, java::negate<double>>;
inline constexpr Function kIntToLong = conversion<int32_t, int64_t>;
inline constexpr Function kIntToFloat = conversion<int32_t, float>;
inline constexpr Function kIntToDouble = conversion<int32_t, double>;
inline constexpr Function kLongToInt = conversion<int64_t, int32_t>;
inline constexpr Function kLongToFloat = conversion<int64_t, float>;
inline constexpr Function kLongToDouble = conversion<int64_t, double>;
inline constexpr Function kFloatToInt = conversion<float, int32_t>;
inline constexpr Function kFloatToLong = conversion<float, int64_t>;
inline constexpr Function kFloatToDouble = conversion<float, double>;
inline constexpr Function kDoubleToInt = conversion<double, int32_t>;
inline constexpr Function kDoubleToLong = conversion<double, int64_t>;
inline constexpr Function kDoubleToFloat = conversion<double, float>;
inline constexpr Function kIntToByte = conversion<int32_t, int8_t>;
inline constexpr Function kIntToChar = conversion<int32_t, uint16_t>;
inline constexpr Function kIntToShort = conversion<int32_t, int16_t>;
inline constexpr Function kCompareLong = binary<int64_t, java::compare<int64_t>>;
inline constexpr Function kCompareFloatLow = binary<float, java::compare<float, -1>>;
inline constexpr Function kCompareFloatHigh = binary<float, java::compare<float, 1>>;
inline constexpr Function kCompareDoubleLow = binary<double, java::compare<double, -1>>;
inline constexpr Function kCompareDoubleHigh = binary<double, java::compare<double, 1>>;

}  // namespace dewar::handlers
