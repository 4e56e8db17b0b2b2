// System.arraycopy(): its checks, in the order and with the messages that programs know from HotSpot.
#include "runtime/objects/array_copy.h"

#include "runtime/objects/allocation.h"
#include "runtime/objects/exceptions.h"

namespace dewar {
namespace {

std::string element_name(const Class& array_class) {
  return array_class.shape == Shape::ReferenceArray ? "object array" : external_name(*array_class.component);
}

[[gnu::cold]] Thrown raise_type_mismatch(Thread& thread, const std::string& from, const std::string& to) {
  return raise(thread, KnownClass::ArrayStoreException, "arraycopy: type mismatch: can not copy {}[] into {}[]", from,
               to);
}

[[gnu::cold]] Thrown raise_wrong_kinds(Thread& thread, const Class& from, const Class& to) {
  if (from.is_array() && to.is_array()) return raise_type_mismatch(thread, element_name(from), element_name(to));
  return raise(thread, KnownClass::ArrayStoreException, "arraycopy: {} type {} is not an array",
               from.is_array() ? "destination" : "source", external_name(from.is_array() ? to : from));
}

[[gnu::cold]] Thrown raise_wrong_element(Thread& thread, Class& from, Class& to) {
  if (!to.component->is_subtype_of(from.component)) {
    return raise_type_mismatch(thread, external_name(*from.component), external_name(*to.component));
  }
  return raise(thread, KnownClass::ArrayStoreException,
               "arraycopy: element type mismatch: can not cast one of the elements of {}[] to the type of the "
               "destination array, {}",
               external_name(*from.component), external_name(*to.component));
}

[[gnu::cold]] Thrown raise_wrong_range(Thread& thread, const Array& from, int64_t from_index, const Array& to,
                                       int64_t to_index, int64_t count) {
  constexpr KnownClass kType = KnownClass::ArrayIndexOutOfBoundsException;
  const auto out_of_bounds = [&](std::string_view which, int64_t index, const Array& array) {
    return raise(thread, kType, "arraycopy: {} index {} out of bounds for {}[{}]", which, index,
                 element_name(*array.klass()), array.length);
  };
  if (from_index < 0) return out_of_bounds("source", from_index, from);
  if (to_index < 0) return out_of_bounds("destination", to_index, to);
  if (count < 0) return raise(thread, kType, "arraycopy: length {} is negative", count);
  if (from_index + count > from.length) return out_of_bounds("last source", from_index + count, from);
  return out_of_bounds("last destination", to_index + count, to);
}

}  // namespace

CopyFault copy_checking_each(Array* from, int32_t from_index, Array* to, int32_t to_index, int32_t count) {
  const Class* component = to->klass()->component;
  for (int32_t offset = 0; offset < count; ++offset) {
    Object* element = get_element(from, from_index + offset);
    if (element != nullptr && !is_instance(element, component)) return CopyFault::Element;
    set_element(to, to_index + offset, element);
  }
  return CopyFault::None;
}

Throws<void> copy_array(Thread& thread, Object* from, int32_t from_index, Object* to, int32_t to_index, int32_t count) {
  switch (try_copy_array(from, from_index, to, to_index, count)) {
    case CopyFault::None: break;
    case CopyFault::Null: return raise(thread, KnownClass::NullPointerException);
    case CopyFault::Kinds: return raise_wrong_kinds(thread, *from->klass(), *to->klass());
    case CopyFault::Range:
      return raise_wrong_range(thread, *as_array(from), from_index, *as_array(to), to_index, count);
    case CopyFault::Element: return raise_wrong_element(thread, *from->klass(), *to->klass());
  }
  return {};
}

}  // namespace dewar
