// Reading and writing fields from native code.
#include "gc/access.h"
#include "jdk/jni/functions.h"
#include "runtime/classes/loaders.h"

namespace dewar::jni {
namespace {

// A static field lies in its holder's mirror, whichever subclass the caller names.
Object* container_of(const Field& /*field*/, jobject object) { return object_of(object); }
Object* container_of(const Field& field, jclass /*named*/) { return mirror_of(field.holder); }

template <typename T, typename Target>
T get_field(JNIEnv* env, Target target, jfieldID id) {
  Thread& thread = thread_of(env);
  const RunningRegion running(thread);
  const Field& field = *field_of(id);
  Object* container = container_of(field, target);
  if constexpr (std::is_same_v<T, jobject>) {
    return new_local(thread, strengthen(get_reference(container, field.offset)));  // It may be a referent.
  } else {
    return load_acquire(container->field<T>(field.offset));
  }
}

template <typename T, typename Target>
void set_field(JNIEnv* env, Target target, jfieldID id, T value) {
  const RunningRegion running(thread_of(env));
  const Field& field = *field_of(id);
  Object* container = container_of(field, target);
  if constexpr (std::is_same_v<T, jobject>) {
    set_reference(container, field.offset, object_of(value));
  } else {
    if constexpr (std::is_same_v<T, jboolean>) value &= 1;  // As putfield narrows it.
    store_release(container->field<T>(field.offset), value);
  }
  if (field.is(kVolatile)) full_fence();
}

void fill(auto& get, auto& set, auto& get_static, auto& set_static) {
  get = get_field;
  set = set_field;
  get_static = get_field;
  set_static = set_field;
}

}  // namespace

void add_field_functions(Table& table) {
  fill(table.GetObjectField, table.SetObjectField, table.GetStaticObjectField, table.SetStaticObjectField);
  fill(table.GetBooleanField, table.SetBooleanField, table.GetStaticBooleanField, table.SetStaticBooleanField);
  fill(table.GetByteField, table.SetByteField, table.GetStaticByteField, table.SetStaticByteField);
  fill(table.GetCharField, table.SetCharField, table.GetStaticCharField, table.SetStaticCharField);
  fill(table.GetShortField, table.SetShortField, table.GetStaticShortField, table.SetStaticShortField);
  fill(table.GetIntField, table.SetIntField, table.GetStaticIntField, table.SetStaticIntField);
  fill(table.GetLongField, table.SetLongField, table.GetStaticLongField, table.SetStaticLongField);
  fill(table.GetFloatField, table.SetFloatField, table.GetStaticFloatField, table.SetStaticFloatField);
  fill(table.GetDoubleField, table.SetDoubleField, table.GetStaticDoubleField, table.SetStaticDoubleField);
}

}  // namespace dewar::jni
