// java.util.Arrays, and the shifts of BigInteger's arrays.
#include "jdk/builtins/x64/scanning.h"

namespace dewar::x64 {
namespace {

BEGIN_VECTOR_CODE

// If it finds no difference, it gives the complement of how many elements it has left unchecked.
Slot mismatch(Object* left, int64_t left_offset, Object* right, int64_t right_offset, int32_t length, int32_t shift) {
  const size_t size = static_cast<size_t>(length) << shift;
  // No header precedes memory outside the heap.
  if (size < sizeof(Block) && (left == nullptr || right == nullptr)) return ~length;
  const size_t position = first_difference(pointer_to<uint8_t>(address_of(left) + left_offset),
                                           pointer_to<uint8_t>(address_of(right) + right_offset), size);
  if (position == kGaveWay) return kDeclined;
  return position == size ? ~0 : static_cast<int32_t>(position >> shift);
}

template <typename T>
Slot hash_code(Array* array) {
  return array != nullptr ? hash_elements<T, 1>(array->elements<T>(), array->length) : Slot(0);
}

// Stores at both ends, which may overlap, and then at the aligned places between.
template <size_t Lanes, typename T>
[[gnu::always_inline]] inline void fill_with(T* start, size_t count, T value) {
  if (count < Lanes) {
    if constexpr (Lanes > 1) fill_with<Lanes / 2>(start, count, value);
    return;
  }
  const Vector<T, Lanes> values = Vector<T, Lanes>{} + value;
  T* last = start + count - Lanes;
  store(start, values);
  store(last, values);
  if constexpr (sizeof values == sizeof(BlockPair)) {
    if (count <= 2 * Lanes) return;
#pragma clang loop unroll_count(4)
    for (T* at = pointer_to<T>(align_up(address_of(start + 1), sizeof values)); at < last; at += Lanes)
      store(at, values);
  }
}

template <typename T>
Slot fill_range(Array* array, int32_t from, int32_t to, T value) {
  if (from < 0 || to < from || !has_range<T>(array, from, to - from)) return kDeclined;
  T* start = array->elements<T>() + from;
  constexpr size_t kPiece = kPieceBytes / sizeof(T);
  for (size_t done = 0, count = to - from; done < count; done += kPiece) {
    if (must_give_way(done * sizeof(T))) return kDeclined;
    fill_with<sizeof(BlockPair) / sizeof(T)>(start + done, std::min(count - done, kPiece), value);
  }
  return kDone;
}

template <typename T>
Slot fill(Array* array, T value) {
  return array != nullptr ? fill_range(array, 0, array->length, value) : Slot(kDeclined);
}

// `to[index]` is made of `from[index]` and `from[index + 1]`. In place, a shift runs away from the words it still
// needs.
template <bool IsLeft>
Slot shift_words(Array* target, Array* source, int32_t start, int32_t distance, int32_t count) {
  if (distance < 1 || distance > 31 || count > static_cast<int32_t>(kPieceBytes) ||
      !has_range<int32_t>(source, 1, count) || !has_range<int32_t>(target, start, count) || start > 1 ||
      (IsLeft && target == source && start != 0) || (!IsLeft && target == source && start != 1)) {
    return kDeclined;
  }
  uint32_t* to = target->elements<uint32_t>() + start;
  const uint32_t* from = source->elements<uint32_t>();
  const int32_t left = IsLeft ? distance : 32 - distance;
  int32_t done = 0;
  const auto run = [&]<size_t Lanes> {
    for (; done + int{Lanes} <= count; done += Lanes) {
      const size_t at = IsLeft ? done : count - done - Lanes;
      store(to + at, (load<Lanes>(from + at) << left) | (load<Lanes>(from + at + 1) >> (32 - left)));
    }
  };
  run.template operator()<8>();
  run.template operator()<1>();
  return kDone;
}

END_VECTOR_CODE

constexpr std::string_view kArrays = "java/util/Arrays";

// Floats are filled by their bits.
#define FILLS(letter, type, writes)                                                          \
  {kArrays, "fill", "([" letter letter ")V", leaf_intrinsic<&fill<type>, writes>}, {         \
    kArrays, "fill", "([" letter "II" letter ")V", leaf_intrinsic<&fill_range<type>, writes> \
  }

constexpr Builtin kIntrinsics[] = {
    FILLS("Z", uint8_t, Writes::Bytes),
    FILLS("B", uint8_t, Writes::Bytes),
    FILLS("C", uint16_t, Writes::Bytes),
    FILLS("S", uint16_t, Writes::Bytes),
    FILLS("I", uint32_t, Writes::Anything),
    FILLS("F", uint32_t, Writes::Anything),
    FILLS("J", uint64_t, Writes::Anything),
    FILLS("D", uint64_t, Writes::Anything),
    {kArrays, "equals", "([B[B)Z", leaf_intrinsic<&have_equal_elements<uint8_t>>},
    {kArrays, "equals", "([C[C)Z", leaf_intrinsic<&have_equal_elements<uint16_t>>},
    {kArrays, "hashCode", "([B)I", leaf_intrinsic<&hash_code<int8_t>>},
    {kArrays, "hashCode", "([C)I", leaf_intrinsic<&hash_code<uint16_t>>},
    {kArrays, "hashCode", "([S)I", leaf_intrinsic<&hash_code<int16_t>>},
    {kArrays, "hashCode", "([I)I", leaf_intrinsic<&hash_code<uint32_t>>},
    {"jdk/internal/util/ArraysSupport", "vectorizedMismatch", "(Ljava/lang/Object;JLjava/lang/Object;JII)I",
     leaf_intrinsic<&mismatch>},
    {"java/math/BigInteger", "shiftLeftImplWorker", "([I[IIII)V", leaf_intrinsic<&shift_words<true>, Writes::Anything>},
    {"java/math/BigInteger", "shiftRightImplWorker", "([I[IIII)V",
     leaf_intrinsic<&shift_words<false>, Writes::Anything>},
};

}  // namespace

void register_array_intrinsics() { register_builtins(kIntrinsics, has_vectors()); }

}  // namespace dewar::x64
