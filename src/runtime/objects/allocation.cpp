// New objects, arrays, clones and wrappers.
#include "runtime/objects/allocation.h"

#include <cstring>

#include "gc/access.h"
#include "runtime/calls.h"
#include "runtime/classes/loaders.h"
#include "runtime/objects/exceptions.h"

namespace dewar {
namespace {

struct Wrapper {
  KnownClass klass;
  KnownField value;
};

// In the order of BasicType.
constexpr Wrapper kWrappers[] = {
    {KnownClass::Boolean, KnownField::Boolean_value}, {KnownClass::Character, KnownField::Character_value},
    {KnownClass::Float, KnownField::Float_value},     {KnownClass::Double, KnownField::Double_value},
    {KnownClass::Byte, KnownField::Byte_value},       {KnownClass::Short, KnownField::Short_value},
    {KnownClass::Integer, KnownField::Integer_value}, {KnownClass::Long, KnownField::Long_value},
};
constexpr size_t kFirstPrimitive = static_cast<size_t>(BasicType::Boolean);

const Wrapper& wrapper_of(BasicType type) { return kWrappers[static_cast<size_t>(type) - kFirstPrimitive]; }

Thrown raise_negative_size(Thread& thread, int32_t length) {
  return raise(thread, KnownClass::NegativeArraySizeException, "{}", length);
}

Throws<Array*> new_dimensions(Thread& thread, Class* array_class, std::span<const int32_t> lengths) {
  const Rooted<Array> array(thread, TRY(new_array(thread, array_class, lengths.front())));
  if (lengths.size() == 1) return array.get();
  for (int32_t index = 0; index < lengths.front(); ++index) {
    Array* element = TRY(new_dimensions(thread, array_class->component, lengths.subspan(1)));
    set_element(array, index, element);
  }
  return array.get();
}

}  // namespace

Throws<Object*> allocate_bytes_slowly(Thread& thread, size_t bytes) {
  if (Object* object = heap::allocate_slowly(thread, bytes)) return object;
  return raise_out_of_memory(thread, Exhausted::Heap);
}

Throws<Array*> new_array(Thread& thread, Class* array_class, int32_t length) {
  if (length < 0) return raise_negative_size(thread, length);
  if (length > Array::kMaximumLength) return raise_out_of_memory(thread, Exhausted::ArraySize);
  const size_t bytes = Array::size_for(length, array_class->element_shift);
  Object* memory = thread.try_allocate(bytes);
  if (memory == nullptr) {
    // Until the array exists, nothing else need keep its class loaded.
    const Rooted<> mirror(thread, mirror_of(array_class));
    memory = TRY(allocate_bytes_slowly(thread, bytes));
  }
  Array* array = as_array(memory);
  array->status = array_class->fresh_status();
  array->length = length;
  return array;
}

Throws<Array*> new_array(Thread& thread, BasicType primitive, int32_t length) {
  return new_array(thread, primitive_array_class(primitive), length);
}

Throws<Array*> new_array_of(Thread& thread, Class* component, int32_t length) {
  if (length < 0) return raise_negative_size(thread, length);
  const Rooted<> mirror(thread, mirror_of(component));
  Class* array_class = TRY(array_class_of(thread, component));
  return new_array(thread, array_class, length);
}

Throws<Array*> new_multi_array(Thread& thread, Class* array_class, std::span<const int32_t> lengths) {
  // Even a dimension that an empty one hides is checked (JVMS 6.5, multianewarray).
  for (const int32_t length : lengths) {
    if (length < 0) return raise_negative_size(thread, length);
  }
  return new_dimensions(thread, array_class, lengths);
}

Throws<Array*> new_byte_array(Thread& thread, Bytes contents) {
  if (contents.size() > Array::kMaximumLength) return raise_out_of_memory(thread, Exhausted::ArraySize);
  Array* array = TRY(new_array(thread, BasicType::Byte, static_cast<int32_t>(contents.size())));
  if (!contents.empty()) std::memcpy(array->elements<uint8_t>(), contents.data(), contents.size());
  return array;
}

Throws<Object*> clone_object(Thread& thread, Object* original) {
  const Class* klass = original->klass();
  if (!klass->is_array() && (!klass->is_cloneable || klass->shape != Shape::Instance)) {
    return raise(thread, KnownClass::CloneNotSupportedException, external_name(*klass));
  }
  const Rooted<> source(thread, original);
  const Rooted<> copy(thread, TRY(allocate_bytes(thread, size_of(original))));
  copy->status = klass->fresh_status();
  copy_object_body(copy, source);
  if (klass->has_finalizer) TRY(register_finalizer(thread, copy));
  return copy.get();
}

Throws<void> register_finalizer(Thread& thread, Object* object) {
  const Rooted<> rooted(thread, object);
  TRY(require(thread, KnownClass::Finalizer));
  TRY(call(thread, known(KnownMethod::Finalizer_register), {rooted.get()}));
  return {};
}

Throws<Object*> box(Thread& thread, BasicType type, Slot value) {
  if (type == BasicType::Reference) return value.as<Object*>();
  if (type == BasicType::Void) return nullptr;
  const Wrapper& wrapper = wrapper_of(type);
  Class* klass = known(wrapper.klass);
  if (!klass->is_initialized()) TRY(require(thread, wrapper.klass));
  Object* object = TRY(new_instance(thread, klass));
  if (type == BasicType::Boolean) value = value.as<bool>();
  static_assert(std::endian::native == std::endian::little);
  std::memcpy(&field_of<char>(object, wrapper.value), &value.bits, size_t{1} << size_shift(type));
  return object;
}

Class* wrapper_class(BasicType primitive) { return known(wrapper_of(primitive).klass); }

BasicType boxed_type(const Object* object) {
  if (object == nullptr) return BasicType::Reference;
  const Class* klass = object->klass();
  for (size_t index = 0; index < std::size(kWrappers); ++index) {
    if (known(kWrappers[index].klass) == klass) return static_cast<BasicType>(kFirstPrimitive + index);
  }
  return BasicType::Reference;
}

Slot unbox(Object* wrapper) {
  const BasicType type = boxed_type(wrapper);
  if (type == BasicType::Reference) return wrapper;
  const KnownField value = wrapper_of(type).value;
  switch (type) {
    case BasicType::Boolean: return field_of<uint8_t>(wrapper, value);
    case BasicType::Byte: return field_of<int8_t>(wrapper, value);
    case BasicType::Char: return field_of<uint16_t>(wrapper, value);
    case BasicType::Short: return field_of<int16_t>(wrapper, value);
    case BasicType::Int: return field_of<int32_t>(wrapper, value);
    case BasicType::Float: return field_of<float>(wrapper, value);
    case BasicType::Double: return field_of<double>(wrapper, value);
    default: return field_of<int64_t>(wrapper, value);
  }
}

}  // namespace dewar
