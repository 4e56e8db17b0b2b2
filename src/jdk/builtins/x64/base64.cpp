// The inner loops of java.util.Base64 (RFC 4648), eight groups of three bytes at a step.
#include <array>

#include "jdk/builtins/x64/vectors.h"

namespace dewar::x64 {
namespace {

// The tables that the byte shuffle reads have 16 entries.
struct Alphabet {
  constexpr explicit Alphabet(std::string_view last_two) {
    std::ranges::copy(std::string_view("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"),
                      symbols.begin());
    std::ranges::copy(last_two, symbols.begin() + 62);
    values.fill(-1);
    for (int value = 63; value >= 0; --value) {
      const uint8_t symbol = symbols[value];
      values[symbol] = static_cast<int8_t>(value);
      to_symbol[std::max(value - 51, 0) + (value > 25 ? 1 : 0)] = static_cast<int8_t>(symbol - value);
      to_value[symbol >> 4] = static_cast<int8_t>(value - symbol);
      rows_of_column[symbol & 0xf] |= 1 << (symbol >> 4);
    }
  }

  std::array<uint8_t, 64> symbols{};
  std::array<int8_t, 256> values{};
  std::array<int8_t, 16> to_symbol{};        // What to add, by a value's run: capitals, small letters, then one each.
  std::array<int8_t, 16> to_value{};         // What to add, by a symbol's high half. Wrong for the last symbol alone.
  std::array<uint8_t, 16> rows_of_column{};  // By a symbol's low half: a bit for each high half that it is valid with.
};

constexpr Alphabet kAlphabets[] = {Alphabet("+/"), Alphabet("-_")};

BEGIN_VECTOR_CODE

using Octets = Vector<uint8_t, 32>;
using Words = Vector<uint32_t, 8>;

template <typename Table>
Octets look_up(const Table& table, Octets positions) {
  return _mm256_shuffle_epi8(spread<BlockPair>(load<Block>(&table)), positions);
}

void encode_groups(const Alphabet& alphabet, const uint8_t* from, uint8_t* __restrict to, size_t groups) {
  // Each word becomes two overlapping big-endian halves, of which each holds two of the group's four values.
  const Block order = _mm_setr_epi8(1, 0, 2, 1, 4, 3, 5, 4, 7, 6, 8, 7, 10, 9, 11, 10);
  const BlockPair orders = _mm256_set_m128i(_mm_add_epi8(order, _mm_set1_epi8(4)), order);
  for (; groups >= 8; groups -= 8, from += 24, to += 32) {
    const Words halves = _mm256_shuffle_epi8(_mm256_set_m128i(load<Block>(from + 8), load<Block>(from)), orders);
    const Octets values = _mm256_mulhi_epu16(halves & 0x0fc0'fc00, _mm256_set1_epi32(0x0400'0040)) |
                          _mm256_mullo_epi16(halves & 0x003f'03f0, _mm256_set1_epi32(0x0100'0010));
    const Octets runs =
        Octets(_mm256_subs_epu8(values, _mm256_set1_epi8(51))) - Octets(Vector<int8_t, 32>(values) > 25);
    store(to, values + look_up(alphabet.to_symbol, runs));
  }
  for (; groups > 0; --groups, from += 3) {
    const uint32_t bits = (from[0] << 16) | (from[1] << 8) | from[2];
    for (int shift = 18; shift >= 0; shift -= 6) *to++ = alphabet.symbols[(bits >> shift) & 63];
  }
}

// Stops before the first group that has any other symbol; returns how many it decoded.
size_t decode_groups(const Alphabet& alphabet, const uint8_t* from, uint8_t* __restrict to, size_t groups) {
  static constexpr uint8_t kRowBits[16] = {1, 2, 4, 8, 16, 32, 64, 128};
  const auto order = spread<BlockPair>(_mm_setr_epi8(2, 1, 0, 6, 5, 4, 10, 9, 8, 14, 13, 12, -1, -1, -1, -1));
  const Octets last_symbol = Octets{} + alphabet.symbols[63];
  size_t done = 0;
  for (; done + 8 <= groups; done += 8, from += 32, to += 24) {
    const auto symbols = load<Octets>(from);
    const Octets rows = symbols >> 4;
    // A symbol over 127 has no row bit.
    const Octets valid = look_up(alphabet.rows_of_column, symbols) & look_up(kRowBits, rows);
    if (_mm256_movemask_epi8(valid == 0) != 0) break;
    const Octets values = symbols == last_symbol ? Octets{} + 63 : symbols + look_up(alphabet.to_value, rows);
    const BlockPair pairs = _mm256_maddubs_epi16(values, _mm256_set1_epi16(0x0140));
    const BlockPair packed = _mm256_shuffle_epi8(_mm256_madd_epi16(pairs, _mm256_set1_epi32(0x0001'1000)), order);
    const BlockPair joined = _mm256_permutevar8x32_epi32(packed, _mm256_setr_epi32(0, 1, 2, 4, 5, 6, 7, 7));
    std::memcpy(to, &joined, 24);
  }
  for (; done < groups; ++done, from += 4) {
    int32_t bits = 0;
    for (int index = 0; index < 4; ++index) bits |= alphabet.values[from[index]] << (18 - (6 * index));
    if (bits < 0) break;
    for (int shift = 16; shift >= 0; shift -= 8) *to++ = static_cast<uint8_t>(bits >> shift);
  }
  return done;
}

END_VECTOR_CODE

int32_t encode(Thread& thread, Object* /*encoder*/, Held<Array> source, int32_t start, int32_t end, Held<Array> target,
               int32_t target_start, bool is_url) {
  if (start < 0 || end < start || (end - start) % 3 != 0 || source == target) return kDeclined;
  const int32_t groups = (end - start) / 3;
  if (groups > INT32_MAX / 4 || !has_range(source, start, groups * 3) || !has_range(target, target_start, groups * 4)) {
    return kDeclined;
  }
  in_pieces(thread, size_t{4} * groups, [&](size_t done, size_t size) {
    encode_groups(kAlphabets[is_url ? 1 : 0], source->elements<uint8_t>() + start + (done / 4 * 3),
                  target->elements<uint8_t>() + target_start + done, size / 4);
  });
  return kDone;
}

// Gives the number of bytes written. The caller goes on from wherever this stops.
int32_t decode(Thread& /*thread*/, Object* /*decoder*/, Array* source, int32_t start, int32_t end, Array* target,
               int32_t target_start, bool is_url) {
  if (start < 0 || end < start || !has_range(source, start, end - start) || !has_range(target, target_start, 0) ||
      (source == target && target_start > start)) {
    return kDeclined;
  }
  const size_t groups = std::min({(end - start) / 4, (target->length - target_start) / 3, int32_t{kPieceBytes / 4}});
  return static_cast<int32_t>(3 * decode_groups(kAlphabets[is_url ? 1 : 0], source->elements<uint8_t>() + start,
                                                target->elements<uint8_t>() + target_start, groups));
}

constexpr Builtin kIntrinsics[] = {
    {"java/util/Base64$Encoder", "encodeBlock", "([BII[BIZ)V", intrinsic<&encode>},
    {"java/util/Base64$Decoder", "decodeBlock", "([BII[BIZZ)I", intrinsic<&decode>},
};

}  // namespace

void register_base64_intrinsics() { register_builtins(kIntrinsics, has_vectors()); }

}  // namespace dewar::x64
