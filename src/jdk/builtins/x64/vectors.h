// Vector code for AVX2. Its intrinsics are switched off on a processor that lacks what they use.
#pragma once

#include <immintrin.h>

#include <cstring>

#include "jdk/builtins/intrinsic.h"

// Only the functions between these are compiled for the newer processors: a flag for the whole file would also reach
// the inline functions that other files share. The compiler never picks the last four extensions by itself.
#define VECTOR_PRAGMA(...) _Pragma(#__VA_ARGS__)
#define BEGIN_VECTOR_CODE \
  VECTOR_PRAGMA(          \
      clang attribute push(__attribute__((target("avx2,bmi,bmi2,aes,pclmul,vaes,vpclmulqdq"))), apply_to = function))
#define END_VECTOR_CODE VECTOR_PRAGMA(clang attribute pop)

namespace dewar::x64 {

inline bool has_vectors() {
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2");
}
inline bool has_block_instructions() {
  return has_vectors() && __builtin_cpu_supports("aes") && __builtin_cpu_supports("pclmul");
}
// AES and carry-less multiplication of two blocks at once.
inline bool has_block_pairs() { return __builtin_cpu_supports("vaes") && __builtin_cpu_supports("vpclmulqdq"); }

void register_array_intrinsics();
void register_string_intrinsics();
void register_base64_intrinsics();
void register_checksum_intrinsics();
void register_cipher_intrinsics();

template <typename T, size_t Lanes>
using Vector [[gnu::vector_size(Lanes * sizeof(T))]] = T;

using Block = __m128i;
using BlockPair = __m256i;

BEGIN_VECTOR_CODE

template <typename V>
[[gnu::always_inline]] inline V load(const void* from) {
  V value;
  std::memcpy(&value, from, sizeof value);
  return value;
}
template <size_t Lanes, typename T>
[[gnu::always_inline]] inline Vector<T, Lanes> load(const T* from) {
  return load<Vector<T, Lanes>>(from);
}
template <typename V>
[[gnu::always_inline]] inline void store(void* to, const V& value) {
  std::memcpy(to, &value, sizeof value);
}

// The block in each place of a V.
template <typename V>
[[gnu::always_inline]] inline V spread(Block block) {
  if constexpr (sizeof(V) == sizeof(Block)) {
    return block;
  } else {
    return _mm256_broadcastsi128_si256(block);
  }
}

// In each block, the carry-less product of a half of each input: `Halves` has 0x01 for the high half of the left one
// and 0x10 for that of the right one.
template <int Halves, typename V>
[[gnu::always_inline]] inline V multiply_halves(V left, V right) {
  if constexpr (sizeof(V) == sizeof(Block)) {
    return _mm_clmulepi64_si128(left, right, Halves);
  } else {
    return _mm256_clmulepi64_epi128(left, right, Halves);
  }
}

END_VECTOR_CODE

}  // namespace dewar::x64
