// Comparing, searching, hashing and recoding the contents of strings.
#include "jdk/builtins/x64/scanning.h"
#include "runtime/objects/allocation.h"

namespace dewar::x64 {
namespace {

using Latin1 = uint8_t;
using Utf16 = uint16_t;

// Of a string's byte array.
template <typename Char>
int32_t length_of(const Array* value) {
  return static_cast<int32_t>(static_cast<uint32_t>(value->length) / sizeof(Char));
}
template <typename Char>
bool has_characters(const Array* value, int32_t start, int32_t count) {
  return has_range<Char, uint8_t>(value, start, count);
}

BEGIN_VECTOR_CODE

template <typename Char>
Slot hash_code(Array* value) {
  return hash_elements<Char, 0>(value->elements<Char>(), length_of<Char>(value));
}

template <typename Left, typename Right>
Slot compare_starts(Array* left_value, Array* right_value, int32_t left_length, int32_t right_length) {
  const int32_t count = std::min(left_length, right_length);
  if (!has_characters<Left>(left_value, 0, count) || !has_characters<Right>(right_value, 0, count)) return kDeclined;
  const Left* left = left_value->elements<Left>();
  const Right* right = right_value->elements<Right>();
  const size_t position = first_difference(right, left, count);
  if (position == kGaveWay) return kDeclined;
  return position == static_cast<size_t>(count) ? left_length - right_length : left[position] - right[position];
}

template <typename Left, typename Right>
Slot compare(Array* left, Array* right) {
  return compare_starts<Left, Right>(left, right, length_of<Left>(left), length_of<Right>(right));
}

template <typename Char>
Slot index_of_character(Array* value, int32_t character, int32_t from) {
  from = std::max(from, 0);
  const int32_t length = length_of<Char>(value);
  const auto wanted = static_cast<Char>(character);
  if (from >= length || wanted != character) return -1;
  const Char* text = value->elements<Char>() + from;
  const size_t count = length - from;
  const size_t found =
      find_first<Char>(count, [=]<size_t Lanes>(ptrdiff_t at) { return load<Lanes>(text + at) == wanted; });
  if (found == kGaveWay) return kDeclined;
  return found == count ? -1 : from + static_cast<int32_t>(found);
}

Slot index_of_unit(Array* value, int32_t character, int32_t from, int32_t end) {
  return end == length_of<Utf16>(value) && from >= 0 ? index_of_character<Utf16>(value, character, from)
                                                     : Slot(kDeclined);
}

Slot last_index_of_latin1(Array* value, int32_t character, int32_t from) {
  if ((character >> 8) != 0 || from < 0) return -1;
  const Latin1* text = value->elements<Latin1>();
  const size_t count = std::min<size_t>(from + size_t{1}, value->length);
  const size_t searched = std::min(count, kPieceBytes);
  const auto* found = static_cast<const Latin1*>(memrchr(text + count - searched, character, searched));
  if (found != nullptr) return static_cast<int32_t>(found - text);
  return searched == count ? -1 : kDeclined;
}

// Compares in full only where both the first and the last character match.
template <typename Char, typename Wanted>
Slot index_of_string(Array* value, int32_t length, Array* wanted_value, int32_t wanted_length, int32_t from) {
  if (from < 0 || wanted_length < 1 || !has_characters<Char>(value, 0, length) ||
      !has_characters<Wanted>(wanted_value, 0, wanted_length)) {
    return kDeclined;
  }
  const Wanted* wanted = wanted_value->elements<Wanted>();
  const ptrdiff_t last = wanted_length - 1;
  const Char first_wanted = wanted[0];
  const Char last_wanted = wanted[last];
  size_t work = 0;
  for (ptrdiff_t start = from; start < length - last; ++start) {
    const Char* text = value->elements<Char>() + start;
    const size_t count = length - last - start;
    const size_t found = find_first<Char>(count, [=]<size_t Lanes>(ptrdiff_t at) {
      return (load<Lanes>(text + at) == first_wanted) & (load<Lanes>(text + at + last) == last_wanted);
    });
    if (found == count) break;
    if (found == kGaveWay) return kDeclined;
    const size_t matched = first_difference(text + found, wanted, wanted_length);
    start += static_cast<ptrdiff_t>(found);
    if (matched == static_cast<size_t>(wanted_length)) return static_cast<int32_t>(start);
    if (matched == kGaveWay || must_give_way(work += found + matched + sizeof(BlockPair))) return kDeclined;
  }
  return -1;
}

Slot has_negatives(Array* array, int32_t offset, int32_t length) {
  if (!has_range(array, offset, length)) return kDeclined;
  const int8_t* bytes = array->elements<int8_t>() + offset;
  const size_t found =
      find_first<int8_t>(length, [=]<size_t Lanes>(ptrdiff_t at) { return load<Lanes>(bytes + at) < 0; });
  return found == kGaveWay ? Slot(kDeclined) : Slot(found != static_cast<size_t>(length));
}

template <typename V>
[[gnu::always_inline]] inline bool has_any_bit(V bits) {
  if constexpr (sizeof(V) == sizeof(BlockPair)) {
    return _mm256_testz_si256(bits, bits) == 0;
  } else {
    Block block{};
    std::memcpy(&block, &bits, sizeof bits);
    return _mm_testz_si128(block, block) == 0;
  }
}

// Copies the leading characters that are at most `Limit`, and writes nothing after them. Returns their number. The
// last step overlaps the one before; where a step cannot be taken whole, narrower ones go on.
template <Utf16 Limit, size_t Lanes = 16, typename From, typename To>
[[gnu::always_inline]] inline size_t recode(const From* from, To* to, size_t count, size_t done = 0) {
  const auto step = [=](size_t at) {
    const Vector<From, Lanes> characters = load<Lanes>(from + at);
    if constexpr (Limit != UINT16_MAX) {
      if (has_any_bit(characters & static_cast<From>(~Limit))) return false;
    }
    store(to + at, __builtin_convertvector(characters, Vector<To, Lanes>));
    return true;
  };
  if (count >= Lanes) {
    while (done + Lanes < count && step(done)) done += Lanes;
    if (done + Lanes >= count && step(count - Lanes)) return count;
  }
  if constexpr (Lanes == 1) {
    return done;
  } else {
    return recode < Limit, Lanes == 4 ? 1 : Lanes / 2 > (from, to, count, done);
  }
}

// Either array may be one of bytes that holds UTF-16. Gives the number of characters copied.
template <typename From, typename FromElement, typename To, typename ToElement, Utf16 Limit = UINT16_MAX>
Slot copy_characters(Array* source, int32_t source_start, Array* target, int32_t target_start, int32_t length) {
  if (!has_range<From, FromElement>(source, source_start, length) ||
      !has_range<To, ToElement>(target, target_start, length) || source == target) {
    return kDeclined;
  }
  const From* from = source->elements<From>() + source_start;
  To* to = target->elements<To>() + target_start;
  if (length < 16) return static_cast<int32_t>(recode<Limit, 8>(from, to, length));
  for (size_t done = 0;; done += kPieceBytes) {
    if (must_give_way(done)) return kDeclined;
    const size_t copied = recode<Limit>(from + done, to + done, std::min(length - done, kPieceBytes));
    if (copied < kPieceBytes) return static_cast<int32_t>(done + copied);
  }
}

template <typename Element, Utf16 Limit>
constexpr auto kNarrow = copy_characters<Utf16, Element, Latin1, uint8_t, Limit>;
template <typename Element>
constexpr auto kWiden = copy_characters<Latin1, uint8_t, Utf16, Element>;

// All or nothing.
template <typename Element>
Slot compress_to_latin1(Array* source, int32_t source_start, Array* target, int32_t target_start, int32_t length) {
  const auto copied = kNarrow<Element, 0xff>(source, source_start, target, target_start, length).template as<int32_t>();
  return copied == length || copied == kDeclined ? copied : 0;
}

Slot get_characters(Array* value, int32_t start, int32_t end, Array* target, int32_t target_start) {
  if (start < 0 || end < start) return kDeclined;
  return copy_characters<Utf16, uint8_t, Utf16, Utf16>(value, start, target, target_start, end - start);
}

END_VECTOR_CODE

Throws<Array*> to_bytes(Thread& thread, Held<Array> characters, int32_t start, int32_t length) {
  if (!has_range<Utf16>(characters, start, length) || length >= INT32_MAX / 4) return nullptr;
  const Rooted<Array> bytes(thread, TRY(new_array(thread, BasicType::Byte, length * 2)));
  in_pieces(thread, bytes->length, [&](size_t done, size_t size) {
    std::memcpy(bytes->elements<char>() + done, characters->elements<Utf16>() + start + (done / 2), size);
  });
  return bytes.get();
}

constexpr std::string_view kLatin1 = "java/lang/StringLatin1";
constexpr std::string_view kUtf16 = "java/lang/StringUTF16";
constexpr std::string_view kCoding = "java/lang/StringCoding";

constexpr Builtin kIntrinsics[] = {
    {kLatin1, "equals", "([B[B)Z", leaf_intrinsic<&have_equal_elements<uint8_t>>},
    {kLatin1, "hashCode", "([B)I", leaf_intrinsic<&hash_code<Latin1>>},
    {kLatin1, "compareTo", "([B[B)I", leaf_intrinsic<&compare<Latin1, Latin1>>},
    {kLatin1, "compareTo", "([B[BII)I", leaf_intrinsic<&compare_starts<Latin1, Latin1>>},
    {kLatin1, "compareToUTF16Values", "([B[BII)I", leaf_intrinsic<&compare_starts<Latin1, Utf16>>},
    {kLatin1, "indexOf", "([BII)I", leaf_intrinsic<&index_of_character<Latin1>>},
    {kLatin1, "indexOf", "([BI[BII)I", leaf_intrinsic<&index_of_string<Latin1, Latin1>>},
    {kLatin1, "lastIndexOf", "([BII)I", leaf_intrinsic<&last_index_of_latin1>},
    {kLatin1, "inflate", "([BI[CII)V", leaf_intrinsic<kWiden<Utf16>, Writes::Bytes>},
    {kLatin1, "inflate", "([BI[BII)V", leaf_intrinsic<kWiden<uint8_t>, Writes::Bytes>},
    {kUtf16, "hashCode", "([B)I", leaf_intrinsic<&hash_code<Utf16>>},
    {kUtf16, "compareValues", "([B[BII)I", leaf_intrinsic<&compare_starts<Utf16, Utf16>>},
    {kUtf16, "indexOfChar", "([BIII)I", leaf_intrinsic<&index_of_unit>},
    {kUtf16, "indexOfUnsafe", "([BI[BII)I", leaf_intrinsic<&index_of_string<Utf16, Utf16>>},
    {kUtf16, "indexOfLatin1Unsafe", "([BI[BII)I", leaf_intrinsic<&index_of_string<Utf16, Latin1>>},
    {kUtf16, "compress", "([CI[BII)I", leaf_intrinsic<&compress_to_latin1<Utf16>, Writes::Bytes>},
    {kUtf16, "compress", "([BI[BII)I", leaf_intrinsic<&compress_to_latin1<uint8_t>, Writes::Bytes>},
    {kUtf16, "getChars", "([BII[CI)V", leaf_intrinsic<&get_characters, Writes::Bytes>},
    {kUtf16, "toBytes", "([CII)[B", intrinsic<&to_bytes>},
    {kCoding, "hasNegatives", "([BII)Z", leaf_intrinsic<&has_negatives>},
    {kCoding, "implEncodeISOArray", "([BI[BII)I", leaf_intrinsic<kNarrow<uint8_t, 0xff>, Writes::Bytes>},
    {kCoding, "implEncodeAsciiArray", "([CI[BII)I", leaf_intrinsic<kNarrow<Utf16, 0x7f>, Writes::Bytes>},
    {"sun/nio/cs/ISO_8859_1$Encoder", "implEncodeISOArray", "([CI[BII)I",
     leaf_intrinsic<kNarrow<Utf16, 0xff>, Writes::Bytes>},
};

}  // namespace

void register_string_intrinsics() { register_builtins(kIntrinsics, has_vectors()); }

}  // namespace dewar::x64
