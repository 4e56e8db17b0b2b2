// java.lang.reflect.Array. The library numbers primitive types as BasicType does.
#include <vector>

#include "gc/access.h"
#include "jdk/builtin.h"
#include "jdk/entry.h"
#include "jdk/widening.h"
#include "runtime/classes/loaders.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/primitives.h"

namespace dewar {
namespace {

constexpr size_t kMostDimensions = 255;  // JVMS 4.4.1

void* element_address(Array* array, int32_t index) {
  return array->elements<char>() + (static_cast<size_t>(index) << array->klass()->element_shift);
}

// These checks reach a safepoint only to throw.
Throws<Array*> check_array(Thread& thread, Object* object) {
  if (object == nullptr) return raise(thread, KnownClass::NullPointerException);
  if (!object->klass()->is_array())
    return raise(thread, KnownClass::IllegalArgumentException, "Argument is not an array");
  return as_array(object);
}

Throws<void> check_index(Thread& thread, const Array* array, int32_t index) {
  if (index < 0 || index >= array->length) return raise(thread, KnownClass::ArrayIndexOutOfBoundsException);
  return {};
}

Throws<Array*> check_primitive_element(Thread& thread, Object* object, int32_t index) {
  Array* array = TRY(check_array(thread, object));
  if (array->klass()->shape != Shape::PrimitiveArray) {
    return raise(thread, KnownClass::IllegalArgumentException, "Argument is not an array of primitive type");
  }
  TRY(check_index(thread, array, index));
  return array;
}

Throws<int32_t> length_of(Thread& thread, Object* object) { return TRY(check_array(thread, object))->length; }

Throws<Object*> get_boxed(Thread& thread, Object* object, int32_t index) {
  Array* array = TRY(check_array(thread, object));
  TRY(check_index(thread, array, index));
  if (array->klass()->shape == Shape::ReferenceArray) return get_element(array, index);
  const BasicType type = array->klass()->element_type;
  return box(thread, type, load_primitive(element_address(array, index), type));
}

Throws<void> set_boxed(Thread& thread, Object* object, int32_t index, Object* value) {
  Array* array = TRY(check_array(thread, object));
  const Class* klass = array->klass();
  if (klass->shape == Shape::PrimitiveArray) {
    // A null is reported ahead of a bad index, and a wrong type after it.
    if (value != nullptr) TRY(check_index(thread, array, index));
    const Slot widened = TRY(unbox_and_widen(thread, value, klass->element_type));
    store_primitive(element_address(array, index), klass->element_type, widened);
    return {};
  }
  TRY(check_index(thread, array, index));
  if (value != nullptr && !is_instance(value, klass->component)) {
    return raise(thread, KnownClass::IllegalArgumentException, "array element type mismatch");
  }
  set_element(array, index, value);
  return {};
}

Throws<Array*> new_array_of_mirror(Thread& thread, Object* component_mirror, std::span<const int32_t> lengths) {
  if (component_mirror == nullptr) return raise(thread, KnownClass::NullPointerException);
  for (const int32_t length : lengths) {
    if (length < 0) return raise(thread, KnownClass::NegativeArraySizeException, "{}", length);
  }
  Class* klass = class_of_mirror(component_mirror);
  const size_t dimensions = lengths.size() + (klass->is_array() ? klass->name().find_first_not_of('[') : 0);
  const bool is_void = klass->is_primitive() && klass->element_type == BasicType::Void;
  if (is_void || lengths.empty() || dimensions > kMostDimensions)
    return raise(thread, KnownClass::IllegalArgumentException);
  for (size_t added = 0; added < lengths.size(); ++added) klass = TRY(array_class_of(thread, klass));
  return lengths.size() == 1 ? new_array(thread, klass, lengths[0]) : new_multi_array(thread, klass, lengths);
}

Throws<Array*> new_vector(Thread& thread, Object* component_mirror, int32_t length) {
  return new_array_of_mirror(thread, component_mirror, {&length, 1});
}

constexpr std::string_view kArray = "java/lang/reflect/Array";
constexpr Builtin kBuiltins[] = {
    {kArray, "getLength", "", builtin<&length_of>},
    {kArray, "get", "", builtin<&get_boxed>},
    {kArray, "set", "", builtin<&set_boxed>},
    {kArray, "newArray", "", builtin<&new_vector>},
};

}  // namespace

void register_reflective_array_builtins() { register_builtins(kBuiltins); }

JVM_EXPORT jint JVM_GetArrayLength(JNIEnv* env, jobject array) {
  return in_vm(env, [&](Thread& thread) { return length_of(thread, object_of(array)); });
}

JVM_EXPORT jobject JVM_GetArrayElement(JNIEnv* env, jobject array, jint index) {
  return in_vm(env, [&](Thread& thread) { return get_boxed(thread, object_of(array), index); });
}

JVM_EXPORT void JVM_SetArrayElement(JNIEnv* env, jobject array, jint index, jobject value) {
  in_vm(env, [&](Thread& thread) { return set_boxed(thread, object_of(array), index, object_of(value)); });
}

JVM_EXPORT jvalue JVM_GetPrimitiveArrayElement(JNIEnv* env, jobject handle, jint index, jint wanted_type) {
  // On a little-endian machine, every member of the union is the low end of the widest.
  return {.j = in_vm(env, [&](Thread& thread) -> Throws<jlong> {
            Array* array = TRY(check_primitive_element(thread, object_of(handle), index));
            const BasicType type = array->klass()->element_type;
            const Slot element = load_primitive(element_address(array, index), type);
            return TRY(widen(thread, element, type, static_cast<BasicType>(wanted_type))).as<jlong>();
          })};
}

JVM_EXPORT void JVM_SetPrimitiveArrayElement(JNIEnv* env, jobject handle, jint index, jvalue value,
                                             unsigned char value_type) {
  in_vm(env, [&](Thread& thread) -> Throws<void> {
    Array* array = TRY(check_primitive_element(thread, object_of(handle), index));
    const auto from = static_cast<BasicType>(value_type);
    const BasicType to = array->klass()->element_type;
    const Slot widened = TRY(widen(thread, load_primitive(&value, from), from, to));
    store_primitive(element_address(array, index), to, widened);
    return {};
  });
}

JVM_EXPORT jobject JVM_NewArray(JNIEnv* env, jclass component, jint length) {
  return in_vm(env, [&](Thread& thread) { return new_vector(thread, object_of(component), length); });
}

JVM_EXPORT jobject JVM_NewMultiArray(JNIEnv* env, jclass component, jintArray dimensions) {
  return in_vm(env, [&](Thread& thread) -> Throws<Array*> {
    Array* array = TRY(check_array(thread, object_of(dimensions)));
    if (static_cast<size_t>(array->length) > kMostDimensions)
      return raise(thread, KnownClass::IllegalArgumentException);
    // A copy, because the array moves and other threads can write to it.
    const std::vector<int32_t> lengths(array->elements<int32_t>(), array->elements<int32_t>() + array->length);
    return new_array_of_mirror(thread, object_of(component), lengths);
  });
}

}  // namespace dewar
