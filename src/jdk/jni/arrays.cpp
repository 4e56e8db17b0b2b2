// Arrays for native code.
#include <cstdlib>
#include <cstring>

#include "gc/access.h"
#include "jdk/jni/functions.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/exceptions.h"

namespace dewar::jni {
namespace {

jsize array_length(JNIEnv* env, jarray array) {
  const RunningRegion running(thread_of(env));
  return array_of(array)->length;
}

Throws<void> check_index(Thread& thread, jarray array, jsize index) {
  const int32_t length = array_of(array)->length;
  if (is_within(index, 1, length)) return {};
  return raise_index_out_of_bounds(thread, index, length);
}

Throws<void> check_store(Thread& thread, const Class* component, const Object* value, jsize index) {
  if (value == nullptr || is_instance(value, component)) return {};
  return raise(thread, KnownClass::ArrayStoreException, "type mismatch: can not store {} to {}[{}]",
               external_name(*value->klass()), external_name(*component), index);
}

jobjectArray new_object_array(JNIEnv* env, jsize length, jclass component, jobject initial) {
  return static_cast<jobjectArray>(in_vm(env, [&](Thread& thread) -> Throws<Array*> {
    if (length > 0) TRY(check_store(thread, class_of(component), object_of(initial), 0));
    Array* array = TRY(new_array_of(thread, class_of(component), length));
    if (Object* value = object_of(initial)) {
      for (jsize index = 0; index < length; ++index) set_element(array, index, value);
    }
    return array;
  }));
}

jobject get_object_element(JNIEnv* env, jobjectArray array, jsize index) {
  return in_vm(env, [&](Thread& thread) -> Throws<Object*> {
    TRY(check_index(thread, array, index));
    return get_element(array_of(array), index);
  });
}

void set_object_element(JNIEnv* env, jobjectArray array, jsize index, jobject value) {
  in_vm(env, [&](Thread& thread) -> Throws<void> {
    TRY(check_index(thread, array, index));
    TRY(check_store(thread, array_of(array)->klass()->component, object_of(value), index));
    set_element(array_of(array), index, object_of(value));
    return {};
  });
}

template <BasicType Type, typename Handle>
Handle new_primitive_array(JNIEnv* env, jsize length) {
  return static_cast<Handle>(in_vm(env, [&](Thread& thread) { return new_array(thread, Type, length); }));
}

template <typename T, typename Handle>
T* get_elements(JNIEnv* env, Handle array, jboolean* is_copy) {
  return static_cast<T*>(in_vm(env, [&](Thread& thread) -> Throws<void*> {
    const size_t bytes = array_of(array)->length * sizeof(T);
    void* copy = TRY(allocate_copy(thread, bytes, is_copy));
    return std::memcpy(copy, array_of(array)->template elements<T>(), bytes);
  }));
}

template <typename T, typename Handle>
void release_elements(JNIEnv* env, Handle handle, T* copy, jint mode) {
  if (mode != JNI_ABORT) {
    const RunningRegion running(thread_of(env));
    Array* array = array_of(handle);
    std::memcpy(array->elements<T>(), copy, array->length * sizeof(T));
  }
  if (mode != JNI_COMMIT) std::free(copy);
}

Throws<void> check_region(Thread& thread, jarray array, jsize start, jsize count) {
  const int32_t length = array_of(array)->length;
  if (is_within(start, count, length)) return {};
  if (count < 0) return raise(thread, KnownClass::ArrayIndexOutOfBoundsException, "Length {} is negative", count);
  return raise(thread, KnownClass::ArrayIndexOutOfBoundsException, "Array region {}..{} out of bounds for length {}",
               start, int64_t{start} + count, length);
}

template <typename T, typename Handle>
void get_region(JNIEnv* env, Handle array, jsize start, jsize count, T* to) {
  in_vm(env, [&](Thread& thread) {
    if (!check_region(thread, array, start, count).ok() || count == 0) return;
    std::memcpy(to, array_of(array)->template elements<T>() + start, count * sizeof(T));
  });
}

template <typename T, typename Handle>
void set_region(JNIEnv* env, Handle array, jsize start, jsize count, const T* from) {
  in_vm(env, [&](Thread& thread) {
    if (!check_region(thread, array, start, count).ok() || count == 0) return;
    std::memcpy(array_of(array)->template elements<T>() + start, from, count * sizeof(T));
  });
}

// A thread stays Running from its first critical array to its last release, so no pause can begin and nothing moves.
// JNI forbids blocking in between, which bounds the wait. A lock that put collections off would need a shared counter,
// and a way for a full heap to wait or fail; this costs one state change, copies nothing, and a thread that needs a
// collection simply gets it late. JNI functions that allocate nothing may be called meanwhile: see RunningRegion.
void* get_critical(JNIEnv* env, jarray array, jboolean* is_copy) {
  Thread& thread = thread_of(env);
  if (jni_state_of(thread).critical_depth++ == 0) thread.become_running();
  if (is_copy != nullptr) *is_copy = JNI_FALSE;
  return array_of(array)->elements<void>();
}

void release_critical(JNIEnv* env, jarray /*array*/, void* /*elements*/, jint /*mode*/) {
  Thread& thread = thread_of(env);
  uint32_t& depth = jni_state_of(thread).critical_depth;
  if (depth == 0) return;
  if (--depth == 0) thread.become_safe();
}

template <BasicType Type>
void fill(auto& make, auto& get, auto& release, auto& read, auto& write) {
  make = new_primitive_array<Type>;
  get = get_elements;
  release = release_elements;
  read = get_region;
  write = set_region;
}

}  // namespace

void add_array_functions(Table& table) {
  table.GetArrayLength = array_length;
  table.NewObjectArray = new_object_array;
  table.GetObjectArrayElement = get_object_element;
  table.SetObjectArrayElement = set_object_element;
  table.GetPrimitiveArrayCritical = get_critical;
  table.ReleasePrimitiveArrayCritical = release_critical;
  fill<BasicType::Boolean>(table.NewBooleanArray, table.GetBooleanArrayElements, table.ReleaseBooleanArrayElements,
                           table.GetBooleanArrayRegion, table.SetBooleanArrayRegion);
  fill<BasicType::Byte>(table.NewByteArray, table.GetByteArrayElements, table.ReleaseByteArrayElements,
                        table.GetByteArrayRegion, table.SetByteArrayRegion);
  fill<BasicType::Char>(table.NewCharArray, table.GetCharArrayElements, table.ReleaseCharArrayElements,
                        table.GetCharArrayRegion, table.SetCharArrayRegion);
  fill<BasicType::Short>(table.NewShortArray, table.GetShortArrayElements, table.ReleaseShortArrayElements,
                         table.GetShortArrayRegion, table.SetShortArrayRegion);
  fill<BasicType::Int>(table.NewIntArray, table.GetIntArrayElements, table.ReleaseIntArrayElements,
                       table.GetIntArrayRegion, table.SetIntArrayRegion);
  fill<BasicType::Long>(table.NewLongArray, table.GetLongArrayElements, table.ReleaseLongArrayElements,
                        table.GetLongArrayRegion, table.SetLongArrayRegion);
  fill<BasicType::Float>(table.NewFloatArray, table.GetFloatArrayElements, table.ReleaseFloatArrayElements,
                         table.GetFloatArrayRegion, table.SetFloatArrayRegion);
  fill<BasicType::Double>(table.NewDoubleArray, table.GetDoubleArrayElements, table.ReleaseDoubleArrayElements,
                          table.GetDoubleArrayRegion, table.SetDoubleArrayRegion);
}

}  // namespace dewar::jni
