// What java.lang.Class asks about a class itself: its kind, name, supertypes, signers and annotations.
#include "jdk/builtin.h"
#include "jdk/entry.h"
#include "jdk/library_objects.h"
#include "jdk/reflection.h"
#include "runtime/classes/loaders.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/backtrace.h"
#include "runtime/objects/exceptions.h"

namespace dewar {
namespace {

bool is_interface(const Class& klass) { return klass.image != nullptr && klass.is(kInterface); }
bool is_array(const Class& klass) { return klass.is_array(); }
bool is_primitive(const Class& klass) { return klass.is_primitive(); }
bool is_hidden(const Class& klass) { return klass.is_hidden; }

// Unlike its modifiers, these ignore the InnerClasses attribute: they are what access control goes by.
int32_t access_flags_of(const Class& klass) { return klass.image != nullptr ? klass.access : modifiers_of(klass); }

Object* superclass_mirror(const Class& klass) {
  const bool has_none = klass.is_primitive() || is_interface(klass) || klass.super == nullptr;
  return has_none ? nullptr : mirror_of(klass.super);
}

template <auto Query>
auto query_mirror(Thread& /*thread*/, Object* mirror) {
  return Query(*class_of_mirror(mirror));
}

template <auto Query>
auto query_handle(JNIEnv* env, jclass mirror) {
  return in_vm(env, [&](Thread& /*thread*/) { return Query(*class_of(mirror)); });
}

bool has_instance(Thread& /*thread*/, Object* mirror, Object* object) {
  const Class* klass = class_of_mirror(mirror);
  return !klass->is_primitive() && is_instance(object, klass);
}

Throws<bool> is_assignable_from(Thread& thread, Object* mirror, Object* other_mirror) {
  if (other_mirror == nullptr) return raise(thread, KnownClass::NullPointerException);
  const Class* klass = class_of_mirror(mirror);
  Class* other = class_of_mirror(other_mirror);
  return klass == other || (!klass->is_primitive() && !other->is_primitive() && other->is_subtype_of(klass));
}

Throws<Object*> initialize_name(Thread& thread, Object* mirror) {
  return class_name_string(thread, class_of_mirror(mirror));
}

Throws<Array*> direct_interfaces(Thread& thread, Object* mirror) {
  const Class* klass = class_of_mirror(mirror);
  if (klass->is_array()) {
    Class* const interfaces[] = {known(KnownClass::Cloneable), known(KnownClass::Serializable)};
    return new_class_array(thread, interfaces);
  }
  return generate_array(thread, known(KnownClass::Class), klass->interfaces.size(),
                        [&](size_t index) { return mirror_of(klass->interfaces[index]); });
}

jobject class_attribute_bytes(JNIEnv* env, jclass mirror, std::string_view name) {
  return in_vm(env, [&](Thread& thread) -> Throws<Object*> {
    Class* klass = class_of(mirror);
    if (klass->image == nullptr) return nullptr;
    return annotation_bytes(thread, attributes_of(klass), name);
  });
}

constexpr std::string_view kClass = "java/lang/Class";
constexpr Builtin kBuiltins[] = {
    {kClass, "isInstance", "", leaf<&has_instance, Writes::Nothing>},
    {kClass, "isAssignableFrom", "", builtin<&is_assignable_from>},
    {kClass, "isInterface", "", leaf<&query_mirror<&is_interface>, Writes::Nothing>},
    {kClass, "isArray", "", leaf<&query_mirror<&is_array>, Writes::Nothing>},
    {kClass, "isPrimitive", "", leaf<&query_mirror<&is_primitive>, Writes::Nothing>},
    {kClass, "isHidden", "", leaf<&query_mirror<&is_hidden>, Writes::Nothing>},
    {kClass, "isRecord0", "", leaf<&query_mirror<&is_record>, Writes::Nothing>},
    {kClass, "getSuperclass", "", leaf<&query_mirror<&superclass_mirror>, Writes::Nothing>},
    {kClass, "getModifiers", "", leaf<&query_mirror<&modifiers_of>, Writes::Nothing>},
    {kClass, "initClassName", "", builtin<&initialize_name>},
    {kClass, "getInterfaces0", "", builtin<&direct_interfaces>},
    {"jdk/internal/reflect/Reflection", "getClassAccessFlags", "",
     leaf<&query_mirror<&access_flags_of>, Writes::Nothing>},
};

}  // namespace

void register_class_builtins() { register_builtins(kBuiltins); }

JVM_EXPORT jboolean JVM_IsInterface(JNIEnv* env, jclass mirror) { return query_handle<&is_interface>(env, mirror); }
JVM_EXPORT jboolean JVM_IsArrayClass(JNIEnv* env, jclass mirror) { return query_handle<&is_array>(env, mirror); }
JVM_EXPORT jboolean JVM_IsPrimitiveClass(JNIEnv* env, jclass mirror) {
  return query_handle<&is_primitive>(env, mirror);
}
JVM_EXPORT jboolean JVM_IsHiddenClass(JNIEnv* env, jclass mirror) { return query_handle<&is_hidden>(env, mirror); }
JVM_EXPORT jboolean JVM_IsRecord(JNIEnv* env, jclass mirror) { return query_handle<&is_record>(env, mirror); }
JVM_EXPORT jint JVM_GetClassModifiers(JNIEnv* env, jclass mirror) { return query_handle<&modifiers_of>(env, mirror); }
JVM_EXPORT jint JVM_GetClassAccessFlags(JNIEnv* env, jclass mirror) {
  return query_handle<&access_flags_of>(env, mirror);
}

JVM_EXPORT jobject JVM_InitClassName(JNIEnv* env, jclass mirror) {
  return in_vm(env, [&](Thread& thread) { return initialize_name(thread, object_of(mirror)); });
}

JVM_EXPORT jobject JVM_GetClassInterfaces(JNIEnv* env, jclass mirror) {
  return in_vm(env, [&](Thread& thread) { return direct_interfaces(thread, object_of(mirror)); });
}

JVM_EXPORT jobject JVM_GetProtectionDomain(JNIEnv* env, jclass mirror) {
  return in_vm(env, [&](Thread& thread) -> Throws<Object*> {
    if (object_of(mirror) == nullptr) return raise(thread, KnownClass::NullPointerException);
    return protection_domain_of(*class_of(mirror));
  });
}

JVM_EXPORT jobject JVM_GetClassSigners(JNIEnv* env, jclass mirror) {
  return in_vm(env, [&](Thread& thread) -> Throws<Object*> {
    Object* signers = get_reference(object_of(mirror), KnownField::Class_signers);
    if (signers == nullptr) return nullptr;
    return clone_object(thread, signers);
  });
}

JVM_EXPORT void JVM_SetClassSigners(JNIEnv* env, jclass mirror, jobjectArray signers) {
  in_vm(env, [&](Thread& /*thread*/) {
    if (class_of(mirror)->image != nullptr)
      set_reference(object_of(mirror), KnownField::Class_signers, object_of(signers));
  });
}

JVM_EXPORT jobject JVM_GetClassSignature(JNIEnv* env, jclass mirror) {
  return in_vm(env, [&](Thread& thread) -> Throws<Object*> {
    Class* klass = class_of(mirror);
    if (klass->image == nullptr) return nullptr;
    return generic_signature(thread, attributes_of(klass));
  });
}

JVM_EXPORT jobject JVM_GetClassAnnotations(JNIEnv* env, jclass mirror) {
  return class_attribute_bytes(env, mirror, kAnnotationsAttribute);
}

JVM_EXPORT jobject JVM_GetClassTypeAnnotations(JNIEnv* env, jclass mirror) {
  return class_attribute_bytes(env, mirror, kTypeAnnotationsAttribute);
}

}  // namespace dewar
