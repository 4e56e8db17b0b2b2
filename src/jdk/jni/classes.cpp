// Finding, defining and asking about classes, and the ids of their members.
#include "gc/access.h"
#include "jdk/jni/functions.h"
#include "jdk/reflection.h"
#include "runtime/calls.h"
#include "runtime/classes/linking.h"
#include "runtime/classes/loaders.h"
#include "runtime/classes/resolution.h"
#include "runtime/objects/exceptions.h"

namespace dewar::jni {
namespace {

// The loader of the running native method's class. JNI_OnLoad runs under a method of the library's own, and gets the
// loader of the class that asked for the library; JNI_OnUnload, and a thread with no Java frame, get the system loader.
Throws<Loader*> loader_in_context(Thread& thread) {
  Class* context = nullptr;
  walk_java_frames(thread, [&](const JavaFrame& frame) {
    context = frame.method->holder;
    return false;
  });
  if (context != nullptr && context->loader == bootstrap_loader() &&
      context->name() == "jdk/internal/loader/NativeLibraries") {
    auto* mirror = TRY(call_static(thread, context, "getFromClass", "()Ljava/lang/Class;")).as<Object*>();
    context = mirror != nullptr ? class_of_mirror(mirror) : nullptr;
  }
  return context != nullptr ? context->loader.get() : system_loader();
}

jclass find_class(JNIEnv* env, const char* text) {
  return static_cast<jclass>(in_vm(env, [&](Thread& thread) -> Throws<Class*> {
    if (text == nullptr) return raise(thread, KnownClass::NoClassDefFoundError, "No class name given");
    std::string_view name = text;
    // The specification has no such form, but libraries pass it and HotSpot accepts it.
    if (name.starts_with('L') && name.ends_with(';')) name = class_name_of(name);
    if (!is_valid_class_name(name, true)) return raise(thread, KnownClass::NoClassDefFoundError, name);
    Loader* loader = TRY(loader_in_context(thread));
    Class* klass = TRY(load_class(thread, loader, name));
    if (!klass->is_array()) TRY(initialize_class(thread, klass));
    return klass;
  }));
}

jclass define(JNIEnv* env, const char* name, jobject loader, const jbyte* file, jsize length) {
  return static_cast<jclass>(in_vm(env, [&](Thread& thread) -> Throws<Class*> {
    if (length < 0) return raise(thread, KnownClass::ClassFormatError, "Truncated class file");
    return define_class(thread, {.loader = loader_of(object_of(loader)),
                                 .name = name != nullptr ? name : "",
                                 .file = {reinterpret_cast<const uint8_t*>(file), static_cast<size_t>(length)}});
  }));
}

jclass get_superclass(JNIEnv* env, jclass mirror) {
  return static_cast<jclass>(in_vm(env, [&](Thread&) -> Class* {
    const Class* klass = class_of(mirror);
    return klass->is(kInterface) || klass->is_primitive() ? nullptr : klass->super.get();
  }));
}

bool is_assignable(Class* from, const Class* to) {
  return from->is_primitive() || to->is_primitive() ? from == to : from->is_subtype_of(to);
}

jboolean is_assignable_from(JNIEnv* env, jclass from, jclass to) {
  return in_vm(env, [&](Thread&) { return is_assignable(class_of(from), class_of(to)); });
}

jboolean is_instance_of(JNIEnv* env, jobject handle, jclass mirror) {
  return in_vm(env, [&](Thread&) {
    const Object* object = object_of(handle);
    return object == nullptr || is_assignable(object->klass(), class_of(mirror));
  });
}

jclass get_object_class(JNIEnv* env, jobject object) {
  return static_cast<jclass>(in_vm(env, [&](Thread&) { return object_of(object)->klass(); }));
}

jobject get_module(JNIEnv* env, jclass handle) {
  return in_vm(env, [&](Thread& thread) -> Throws<Object*> {
    Object* mirror = object_of(handle);
    if (mirror == nullptr) return raise(thread, KnownClass::NullPointerException, "class is null");
    if (mirror->klass() != known(KnownClass::Class))
      return raise(thread, KnownClass::IllegalArgumentException, "Invalid class");
    return get_reference(mirror, KnownField::Class_module);
  });
}

// Initialises the class. An array has Object's members, and a primitive type has none.
Throws<Class*> class_to_search(Thread& thread, Class* klass) {
  if (klass->is_primitive()) return nullptr;
  if (klass->is_array()) return known(KnownClass::Object);
  TRY(initialize_class(thread, klass));
  return klass;
}

template <bool IsStatic>
jmethodID get_method_id(JNIEnv* env, jclass mirror, const char* name_or_null, const char* descriptor) {
  return in_vm(env, [&](Thread& thread) -> Throws<jmethodID> {
    const std::string_view name = name_or_null != nullptr ? name_or_null : "<init>";
    Class* klass = class_of(mirror);
    Class* searched = TRY(class_to_search(thread, klass));
    Method* method = nullptr;
    if (searched != nullptr && *descriptor != '\0') {
      method = name.starts_with('<') ? klass->find_method(name, descriptor) : lookup_method(searched, name, descriptor);
    }
    // The lookup finds a signature-polymorphic method under any descriptor.
    if (method != nullptr && method->is(kStatic) == IsStatic && method->descriptor() == descriptor)
      return id_of(method);
    return raise(thread, KnownClass::NoSuchMethodError, "{}{}.{}{}", IsStatic ? "static " : "", external_name(*klass),
                 name, descriptor);
  });
}

template <bool IsStatic>
jfieldID get_field_id(JNIEnv* env, jclass mirror, const char* name, const char* descriptor) {
  return in_vm(env, [&](Thread& thread) -> Throws<jfieldID> {
    Class* klass = class_of(mirror);
    Class* searched = TRY(class_to_search(thread, klass));
    Field* field = searched != nullptr && *descriptor != '\0' ? lookup_field(searched, name, descriptor) : nullptr;
    if (field != nullptr && field->is(kStatic) == IsStatic) return id_of(field);
    if (IsStatic) return raise(thread, KnownClass::NoSuchFieldError, std::string_view(name));
    return raise(thread, KnownClass::NoSuchFieldError, "{}.{} {}", external_name(*klass), name, descriptor);
  });
}

template <auto MemberOfReflected>
auto from_reflected(JNIEnv* env, jobject reflected) {
  return in_vm(env, [&](Thread& thread) {
    auto* member = MemberOfReflected(object_of(reflected));
    return initialize_class(thread, member->holder).ok() ? id_of(member) : nullptr;
  });
}

}  // namespace

void add_class_functions(Table& table) {
  table.FindClass = find_class;
  table.DefineClass = define;
  table.GetSuperclass = get_superclass;
  table.IsAssignableFrom = is_assignable_from;
  table.IsInstanceOf = is_instance_of;
  table.GetObjectClass = get_object_class;
  table.GetModule = get_module;
  table.GetMethodID = get_method_id<false>;
  table.GetStaticMethodID = get_method_id<true>;
  table.GetFieldID = get_field_id<false>;
  table.GetStaticFieldID = get_field_id<true>;
  table.FromReflectedMethod = from_reflected<method_of_reflected>;
  table.FromReflectedField = from_reflected<field_of_reflected>;
  table.ToReflectedMethod = [](JNIEnv* env, jclass, jmethodID id, jboolean) {
    return in_vm(env, [&](Thread& thread) { return reflect_method(thread, method_of(id)); });
  };
  table.ToReflectedField = [](JNIEnv* env, jclass, jfieldID id, jboolean) {
    return in_vm(env, [&](Thread& thread) { return reflect_field(thread, field_of(id)); });
  };
}

}  // namespace dewar::jni
