// CRC32, CRC32C and Adler32.
//
// A CRC is a remainder of polynomials, whose bits run from the highest power to the lowest. A block of the message can
// be carried any distance on, by multiplying it by that power of x, and there added to the next: so several run at
// once, and only the last block is divided.
#include <libdeflate.h>

#include "jdk/builtins/x64/vectors.h"
#include "jdk/library_objects.h"

namespace dewar::x64 {
namespace {

constexpr uint32_t kIsoPolynomial = 0xedb8'8320;
constexpr uint32_t kCastagnoliPolynomial = 0x82f6'3b78;

// The remainder of x to that power, placed so that a product lines up with a block.
consteval int64_t power_of_x(uint32_t polynomial, size_t exponent) {
  uint32_t remainder = 1U << 31;
  for (; exponent > 0; --exponent) remainder = (remainder >> 1) ^ ((remainder & 1) != 0 ? polynomial : 0);
  return int64_t{remainder} << 1;
}

// The first 64 bits of the quotient of x^96.
consteval int64_t reciprocal_of(uint32_t polynomial) {
  uint64_t quotient = 0;
  for (uint32_t bit = 0, remainder = 1; bit < 64; ++bit) {
    quotient |= uint64_t{remainder & 1} << bit;
    remainder = (remainder >> 1) ^ ((remainder & 1) != 0 ? polynomial : 0);
  }
  return static_cast<int64_t>(quotient);
}

constexpr uint32_t kAdlerModulus = 65521;

BEGIN_VECTOR_CODE

template <uint32_t Polynomial>
struct Crc {
  // Adds eight bytes, by Barrett's reduction.
  static uint32_t add_word(uint32_t crc, uint64_t word) {
    if constexpr (Polynomial == kCastagnoliPolynomial) return _mm_crc32_u64(crc, word);
    const Block constants{reciprocal_of(Polynomial), (int64_t{Polynomial} << 1) | 1};
    const Block quotient = multiply_halves<0x00>(Block{static_cast<int64_t>(word ^ crc), 0}, constants);
    return multiply_halves<0x10>(quotient, constants)[1];
  }

  // For one to seven bytes.
  static uint32_t add_short(uint32_t crc, uint64_t bytes, size_t size) {
    return add_word(0, (bytes ^ crc) << (64 - (8 * size))) ^ (uint64_t{crc} >> (8 * size));
  }

  template <size_t Distance, typename V>
  static V carry(V blocks) {
    const V powers =
        spread<V>(Block{power_of_x(Polynomial, (8 * Distance) + 32), power_of_x(Polynomial, (8 * Distance) - 32)});
    return multiply_halves<0x00>(blocks, powers) ^ multiply_halves<0x11>(blocks, powers);
  }

  // `sum` stands for all that precedes `at`, as one block.
  template <typename V, size_t Ways>
  static Block fold(Block sum, const uint8_t*& at, const uint8_t* end) {
    constexpr ptrdiff_t kStep = Ways * sizeof(V);
    if (end - at < kStep) return sum;
    V sums[Ways];
    std::memcpy(sums, at, kStep);
    const Block carried = carry<sizeof(Block)>(sum);
    sums[0] ^= V{carried[0], carried[1]};
    for (at += kStep; end - at >= kStep; at += kStep) {
#pragma unroll
      for (size_t way = 0; way < Ways; ++way) sums[way] = carry<kStep>(sums[way]) ^ load<V>(at + (way * sizeof(V)));
    }
    V last = sums[0];
#pragma unroll
    for (size_t way = 1; way < Ways; ++way) last = carry<sizeof(V)>(last) ^ sums[way];
    if constexpr (sizeof(V) == sizeof(Block)) {
      return last;
    } else {
      return carry<sizeof(Block)>(_mm256_castsi256_si128(last)) ^ _mm256_extracti128_si256(last, 1);
    }
  }

  static uint32_t update(uint32_t crc, const uint8_t* at, size_t size) {
    const uint8_t* end = at + size;
    // The processor divides by one of the polynomials itself.
    if (size >= (Polynomial == kCastagnoliPolynomial ? 256 : 32)) {
      Block sum = load<Block>(at) ^ Block { crc, 0 };
      at += sizeof(Block);
      if (has_block_pairs()) sum = fold<BlockPair, 4>(sum, at, end);
      sum = fold<Block, 1>(fold<Block, 4>(sum, at, end), at, end);
      crc = add_word(add_word(0, sum[0]), sum[1]);
    }
    for (; end - at >= 8; at += 8) crc = add_word(crc, load<uint64_t>(at));
    if (at == end) return crc;
    uint64_t bytes = 0;
    for (const uint8_t* from = end; from != at;) bytes = (bytes << 8) | *--from;
    return add_short(crc, bytes, end - at);
  }
};

// CRC32 keeps its value complemented.
uint32_t update_iso(uint32_t crc, const uint8_t* at, size_t size) {
  return ~Crc<kIsoPolynomial>::update(~crc, at, size);
}

Slot add_byte_to_iso(Object* checksum, uint8_t byte) {
  static constinit LibraryField field{"crc"};
  auto& crc = field.in<uint32_t>(checksum);
  crc = ~Crc<kIsoPolynomial>::add_short(~crc, byte, 1);
  return kDone;
}

END_VECTOR_CODE

// The library's own is native, so this one cannot decline.
uint32_t update_adler(uint32_t adler, const uint8_t* at, size_t size) { return libdeflate_adler32(adler, at, size); }

Slot add_byte_to_adler(uint32_t adler, uint8_t byte) {
  const uint32_t low = ((adler & 0xffff) + byte) % kAdlerModulus;
  return (((adler >> 16) + low) % kAdlerModulus << 16) | low;
}

using Update = uint32_t (*)(uint32_t value, const uint8_t* at, size_t size);
enum class Extent : uint8_t { Length, End };

// The callers, which are private, have checked a range that no other thread can change.
template <Update Function, Extent Given = Extent::Length>
uint32_t add_array(Thread& thread, uint32_t value, Held<Array> array, int32_t start, int32_t extent) {
  in_pieces(thread, Given == Extent::End ? extent - start : extent, [&](size_t done, size_t size) {
    value = Function(value, array->elements<uint8_t>() + start + done, size);
  });
  return value;
}

template <Update Function, Extent Given = Extent::Length>
uint32_t add_memory(Thread& thread, uint32_t value, int64_t address, int32_t start, int32_t extent) {
  in_pieces(thread, Given == Extent::End ? extent - start : extent, [&](size_t done, size_t size) {
    value = Function(value, pointer_to<uint8_t>(address + start + done), size);
  });
  return value;
}

constexpr Update kUpdateCastagnoli = Crc<kCastagnoliPolynomial>::update;

constexpr Builtin kIntrinsics[] = {
    {"java/util/zip/CRC32", "update", "(I)V", leaf_intrinsic<&add_byte_to_iso, Writes::Anything>},
    {"java/util/zip/CRC32", "updateBytes", "(I[BII)I", intrinsic<&add_array<update_iso>>},
    {"java/util/zip/CRC32", "updateByteBuffer", "(IJII)I", intrinsic<&add_memory<update_iso>>},
    {"java/util/zip/CRC32C", "updateBytes", "(I[BII)I", intrinsic<&add_array<kUpdateCastagnoli, Extent::End>>},
    {"java/util/zip/CRC32C", "updateDirectByteBuffer", "(IJII)I",
     intrinsic<&add_memory<kUpdateCastagnoli, Extent::End>>},
    {"java/util/zip/Adler32", "update", "(II)I", leaf<&add_byte_to_adler, Writes::Nothing>},
    {"java/util/zip/Adler32", "updateBytes", "(I[BII)I", builtin<&add_array<update_adler>>},
    {"java/util/zip/Adler32", "updateByteBuffer", "(IJII)I", builtin<&add_memory<update_adler>>},
};

}  // namespace

void register_checksum_intrinsics() { register_builtins(kIntrinsics, has_block_instructions()); }

}  // namespace dewar::x64
