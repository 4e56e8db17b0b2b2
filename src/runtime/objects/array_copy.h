// System.arraycopy() without its exceptions. It is inline for compiled code, most of whose copies are short.
#pragma once

#include <array>
#include <cstring>

#include "gc/access.h"
#include "model/class.h"

namespace dewar {

// A short copy is two moves that may overlap each other; both read before either writes.
template <size_t Size>
void copy_ends(char* to, const char* from, size_t bytes) {
  std::array<char, Size> ends[2];
  std::memcpy(&ends[0], from, Size);
  std::memcpy(&ends[1], from + bytes - Size, Size);
  std::memcpy(to, &ends[0], Size);
  std::memcpy(to + bytes - Size, &ends[1], Size);
}

inline void move_bytes(char* to, const char* from, size_t bytes) {
  if (bytes > 32) return static_cast<void>(std::memmove(to, from, bytes));
  if (bytes >= 16) return copy_ends<16>(to, from, bytes);
  if (bytes >= 8) return copy_ends<8>(to, from, bytes);
  if (bytes >= 4) return copy_ends<4>(to, from, bytes);
  if (bytes >= 2) return copy_ends<2>(to, from, bytes);
  if (bytes == 1) *to = *from;
}

// In the order of the checks. Only before an Element has anything been copied.
enum class CopyFault : uint8_t { None, Null, Kinds, Range, Element };

CopyFault copy_checking_each(Array* from, int32_t from_index, Array* to, int32_t to_index, int32_t count);

// No safepoint.
inline CopyFault try_copy_array(Object* from, int32_t from_index, Object* to, int32_t to_index, int32_t count) {
  if (from == nullptr || to == nullptr) return CopyFault::Null;
  Class* from_class = from->klass();
  const Class* to_class = to->klass();
  const bool of_references = from_class->shape == Shape::ReferenceArray && to_class->shape == Shape::ReferenceArray;
  if (!of_references && (from_class->shape != Shape::PrimitiveArray || from_class != to_class)) return CopyFault::Kinds;
  Array* source = as_array(from);
  Array* target = as_array(to);
  if ((from_index | to_index | count) < 0 || count > source->length - from_index || count > target->length - to_index) {
    return CopyFault::Range;
  }
  if (!of_references) {
    const auto bytes = [&](int32_t elements) { return static_cast<size_t>(elements) << from_class->element_shift; };
    move_bytes(target->elements<char>() + bytes(to_index), source->elements<char>() + bytes(from_index), bytes(count));
    return CopyFault::None;
  }
  if (from_class != to_class && !from_class->is_subtype_of(to_class)) {
    return copy_checking_each(source, from_index, target, to_index, count);
  }
  copy_references(target->elements<HeapReference>() + to_index, source->elements<HeapReference>() + from_index, count);
  return CopyFault::None;
}

}  // namespace dewar
