// Which primitive types widen to which, and how.
#include "jdk/widening.h"

#include "runtime/objects/allocation.h"
#include "runtime/objects/exceptions.h"

namespace dewar {
namespace {

bool widens(BasicType from, BasicType to) {
  // Each widens to those on its right. A char joins where a short does, but nothing widens to it.
  constexpr std::string_view kChain = "BSIJFD";
  const size_t from_rank = kChain.find(from == BasicType::Char ? 'S' : descriptor_letter(from));
  const size_t to_rank = kChain.find(descriptor_letter(to));
  return to_rank != std::string_view::npos && from_rank < to_rank;
}

}  // namespace

Thrown raise_argument_mismatch(Thread& thread) {
  return raise(thread, KnownClass::IllegalArgumentException, "argument type mismatch");
}

Throws<Slot> widen(Thread& thread, Slot value, BasicType from, BasicType to) {
  if (from == to) return value;
  if (!widens(from, to)) return raise_argument_mismatch(thread);
  if (from == BasicType::Float) return Slot(static_cast<double>(value.as<float>()));
  const int64_t integer = from == BasicType::Long ? value.as<int64_t>() : value.as<int32_t>();
  switch (to) {
    case BasicType::Long: return Slot(integer);
    case BasicType::Float: return Slot(static_cast<float>(integer));
    case BasicType::Double: return Slot(static_cast<double>(integer));
    default: return value;
  }
}

Throws<Slot> unbox_and_widen(Thread& thread, Object* wrapper, BasicType to) {
  if (wrapper == nullptr) return raise(thread, KnownClass::IllegalArgumentException);
  const BasicType from = boxed_type(wrapper);
  if (from == BasicType::Reference) return raise_argument_mismatch(thread);
  return widen(thread, unbox(wrapper), from, to);
}

}  // namespace dewar
