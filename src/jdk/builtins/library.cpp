// Library methods that C++ runs much faster than their bytecode or JNI form. Each is private to the JDK or total, so
// it can trust its arguments as far as the Java version's callers guarantee them; none throws.
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "jdk/builtin.h"

namespace dewar {
namespace {

Slot same_bits(Thread& /*thread*/, Slot* arguments, Method& /*method*/) { return arguments[0]; }

// The C library's are within the one unit in the last place that java.lang.Math allows.
template <double (*Function)(double)>
double math(Thread& /*thread*/, double value) {
  return Function(value);
}

double logarithm10(Thread& /*thread*/, double value) { return static_cast<double>(log10l(value)); }

double power(Thread& /*thread*/, double base, double exponent) {
  if (std::fabs(base) == 1 && !std::isfinite(exponent)) return NAN;  // C gives 1.
  return std::pow(base, exponent);
}

// The position of the first byte that differs, or `size`.
size_t first_difference(const uint8_t* left, const uint8_t* right, size_t size) {
  size_t position = 0;
  for (; position + sizeof(uint64_t) <= size; position += sizeof(uint64_t)) {
    uint64_t words[2];
    std::memcpy(&words[0], left + position, sizeof(uint64_t));
    std::memcpy(&words[1], right + position, sizeof(uint64_t));
    if (words[0] != words[1]) return position + (std::countr_zero(words[0] ^ words[1]) / 8);
  }
  while (position < size && left[position] == right[position]) ++position;
  return position;
}

// Gives the complement of how many elements are left unchecked, which is none, if no difference is found.
int32_t mismatch(Thread& /*thread*/, Object* left, int64_t left_offset, Object* right, int64_t right_offset,
                 int32_t length, int32_t shift) {
  const size_t size = static_cast<size_t>(length) << shift;
  const size_t position = first_difference(pointer_to<uint8_t>(address_of(left) + left_offset),
                                           pointer_to<uint8_t>(address_of(right) + right_offset), size);
  return position == size ? ~0 : static_cast<int32_t>(position >> shift);
}

bool bytes_equal(Thread& /*thread*/, Array* left, Array* right) {
  return left->length == right->length &&
         std::memcmp(left->elements<char>(), right->elements<char>(), left->length) == 0;
}

int32_t compare_latin1(Thread& /*thread*/, Array* left, Array* right) {
  const size_t size = std::min(left->length, right->length);
  const size_t position = first_difference(left->elements<uint8_t>(), right->elements<uint8_t>(), size);
  return position == size ? left->length - right->length
                          : left->elements<uint8_t>()[position] - right->elements<uint8_t>()[position];
}

// Four characters a step, which shortens the chain of multiplications.
int32_t hash_latin1(Thread& /*thread*/, Array* value) {
  const uint8_t* at = value->elements<uint8_t>();
  const uint8_t* end = at + value->length;
  uint32_t hash = 0;
  for (; end - at >= 4; at += 4)
    hash = (hash * (31 * 31 * 31 * 31)) + ((at[0] * (31 * 31 * 31)) + (at[1] * (31 * 31)) + (at[2] * 31) + at[3]);
  for (; at < end; ++at) hash = (hash * 31) + *at;
  return static_cast<int32_t>(hash);
}

int32_t index_of_latin1(Thread& /*thread*/, Array* value, int32_t character, int32_t from) {
  from = std::max(from, 0);
  if ((character >> 8) != 0 || from >= value->length) return -1;
  const auto* start = value->elements<uint8_t>();
  const auto* found = static_cast<const uint8_t*>(std::memchr(start + from, character, value->length - from));
  return found != nullptr ? static_cast<int32_t>(found - start) : -1;
}

bool has_negatives(Thread& /*thread*/, Array* bytes, int32_t offset, int32_t length) {
  uint8_t bits = 0;
  for (const uint8_t byte : std::span(bytes->elements<uint8_t>() + offset, length)) bits |= byte;
  return bits > INT8_MAX;
}

constexpr Builtin kBuiltins[] = {
    {"java/lang/Float", "floatToRawIntBits", {}, same_bits, true},
    {"java/lang/Float", "intBitsToFloat", {}, same_bits, true},
    {"java/lang/Double", "doubleToRawLongBits", {}, same_bits, true},
    {"java/lang/Double", "longBitsToDouble", {}, same_bits, true},
    {"java/lang/StrictMath", "sqrt", {}, builtin<&math<sqrt>>, true},
    {"java/lang/Math", "sqrt", {}, builtin<&math<sqrt>>, true},
    {"java/lang/Math", "sin", {}, builtin<&math<sin>>, true},
    {"java/lang/Math", "cos", {}, builtin<&math<cos>>, true},
    {"java/lang/Math", "tan", {}, builtin<&math<tan>>, true},
    {"java/lang/Math", "exp", {}, builtin<&math<exp>>, true},
    {"java/lang/Math", "log", {}, builtin<&math<log>>, true},
    {"java/lang/Math", "log10", {}, builtin<&logarithm10>, true},
    {"java/lang/Math", "pow", {}, builtin<&power>, true},
    {"jdk/internal/util/ArraysSupport", "vectorizedMismatch", {}, builtin<&mismatch>, true},
    {"java/lang/StringLatin1", "equals", "([B[B)Z", builtin<&bytes_equal>, true},
    {"java/lang/StringLatin1", "compareTo", "([B[B)I", builtin<&compare_latin1>, true},
    {"java/lang/StringLatin1", "hashCode", "([B)I", builtin<&hash_latin1>, true},
    {"java/lang/StringLatin1", "indexOf", "([BII)I", builtin<&index_of_latin1>, true},
    {"java/lang/StringCoding", "hasNegatives", "([BII)Z", builtin<&has_negatives>, true},
};

}  // namespace

void register_library_builtins() {
  register_builtins(kBuiltins);
  register_incubator_builtins();
}

}  // namespace dewar
