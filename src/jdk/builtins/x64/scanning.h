// Searching, comparing and hashing the elements of an array.
//
// A header of 16 bytes precedes the elements, so a vector of that size that *ends* inside an array can always be read.
// Short inputs, which are most, therefore take one load and no branch on their length.
#pragma once

#include <array>

#include "jdk/builtins/x64/vectors.h"

namespace dewar::x64 {

static_assert(Array::kDataOffset >= sizeof(Block));

// In place of a position, when must_give_way().
inline constexpr size_t kGaveWay = SIZE_MAX;

BEGIN_VECTOR_CODE

// One bit for each byte of a comparison's outcome.
template <typename V>
[[gnu::always_inline]] inline uint32_t bits_of(V outcome) {
  if constexpr (sizeof(V) == sizeof(Block)) {
    return _mm_movemask_epi8(__builtin_bit_cast(Block, outcome));
  } else {
    return _mm256_movemask_epi8(__builtin_bit_cast(BlockPair, outcome));
  }
}

// The first of `count` positions that passes a test, or `count`. `test<Lanes>(at)` compares that many elements of type
// T; `at` is negative only if there are fewer than 16 bytes.
template <typename T, typename Test>
[[gnu::always_inline]] inline size_t find_first(size_t count, const Test& test) {
  constexpr size_t kNarrow = sizeof(Block) / sizeof(T);
  constexpr size_t kWide = 2 * kNarrow;
  const size_t size = count * sizeof(T);
  if (count <= kWide) [[likely]] {
    uint64_t bits = bits_of(test.template operator()<kNarrow>(count - kNarrow));
    bits = (bits << size) >> sizeof(Block);
    if (count > kNarrow) bits |= bits_of(test.template operator()<kNarrow>(0));
    return std::countr_zero(bits | (uint64_t{1} << size)) / sizeof(T);
  }
  const auto wide = [&](size_t at) { return test.template operator()<kWide>(at); };
  if (const uint32_t bits = bits_of(wide(0))) return std::countr_zero(bits) / sizeof(T);
  size_t at = kWide;
  for (; at + (4 * kWide) <= count; at += 4 * kWide) {
    if (bits_of(wide(at) | wide(at + kWide) | wide(at + (2 * kWide)) | wide(at + (3 * kWide))) != 0) break;
    if (must_give_way(at * sizeof(T))) [[unlikely]]
      return kGaveWay;
  }
  for (; at + kWide < count; at += kWide) {
    if (const uint32_t bits = bits_of(wide(at))) return at + (std::countr_zero(bits) / sizeof(T));
  }
  return count - kWide + (std::countr_zero(bits_of(wide(count - kWide))) / sizeof(T));
}

// Left is at least as wide as Right.
template <typename Left, typename Right>
[[gnu::always_inline]] inline size_t first_difference(const Left* left, const Right* right, size_t count) {
  return find_first<Left>(count, [=]<size_t Lanes>(ptrdiff_t at) {
    return load<Lanes>(left + at) != __builtin_convertvector(load<Lanes>(right + at), Vector<Left, Lanes>);
  });
}

template <typename T>
Slot have_equal_elements(Array* left, Array* right) {
  if (left == nullptr || right == nullptr || left == right) return left == right;
  if (left->length != right->length) return false;
  const size_t position = first_difference(left->elements<T>(), right->elements<T>(), left->length);
  return position == kGaveWay ? Slot(kDeclined) : Slot(position == static_cast<size_t>(left->length));
}

// The powers of 31, falling from the 32nd to the 0th.
inline constexpr auto kHashPowers = [] {
  std::array<uint32_t, 33> powers{};
  powers.back() = 1;
  for (size_t index = powers.size() - 1; index > 0; --index) powers[index - 1] = powers[index] * 31;
  return powers;
}();

// Each lane of `sums` hashes every Lanes-th element; weighted by their places, they add up to the whole hash.
template <size_t Lanes, typename T>
[[gnu::always_inline]] inline uint32_t continue_hash(const Vector<uint32_t, Lanes>& start, const T* at, const T* end) {
  Vector<uint32_t, Lanes> sums = start;
  const uint32_t* powers = &kHashPowers[32 - Lanes];
#pragma clang loop unroll(disable)
  for (; at != end; at += Lanes) {
    Vector<T, Lanes> elements;
    std::memcpy(&elements, at, sizeof elements);
    sums = (sums * powers[0]) + __builtin_convertvector(elements, Vector<uint32_t, Lanes>);
  }
  Vector<uint32_t, Lanes> weights;
  std::memcpy(&weights, powers + 1, sizeof weights);
  return __builtin_reduce_add(sums * weights);
}

// `hash = 31 * hash + element`, from `Seed`. Leading zeros change nothing, so the odd elements go first, after zeros
// and the seed.
template <typename T, uint32_t Seed>
Slot hash_elements(const T* at, size_t count) {
  constexpr size_t kLanes = sizeof(Block) / sizeof(T);
  using Sums = Vector<uint32_t, kLanes>;
  using Places = Vector<int32_t, kLanes>;
  const size_t odd = count % kLanes;
  Places places;  // Relative to the first element.
#pragma unroll
  for (size_t lane = 0; lane < kLanes; ++lane) places[lane] = static_cast<int32_t>(lane - kLanes);
  places += static_cast<int32_t>(odd);
  Sums head = __builtin_convertvector(load<kLanes>(at + odd - kLanes), Sums);
  head = places >= 0 ? head : (places == -1 ? Sums{} + Seed : Sums{});
  const size_t first = count < 128 ? count : count % 32;
  uint32_t hash = continue_hash<kLanes>(head, at + odd, at + first);
  for (size_t done = first; done < count; done += kPieceBytes / sizeof(T)) {
    if (must_give_way(done * sizeof(T))) return kDeclined;
    Vector<uint32_t, 32> start{};
    start[31] = hash;
    hash = continue_hash<32>(start, at + done, at + std::min(count, done + (kPieceBytes / sizeof(T))));
  }
  return hash;
}

END_VECTOR_CODE

}  // namespace dewar::x64
