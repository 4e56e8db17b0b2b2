// The JVM_* entry points that define and find classes.
#include <algorithm>

#include "gc/access.h"
#include "jdk/entry.h"
#include "jdk/jshell/engine.h"
#include "runtime/classes/linking.h"
#include "runtime/classes/loaders.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/strings.h"

namespace dewar {
namespace {

// As java.lang.invoke.MethodHandleNatives.Constants has them.
enum LookupFlag : uint8_t { kNestmateClass = 1, kHiddenClass = 2, kStrongLoaderLink = 4, kAccessVmAnnotations = 8 };

std::string_view text_or_empty(const char* text) { return text != nullptr ? text : ""; }

Definition definition_of(Loader* loader, const char* name, const jbyte* bytes, jsize length, jobject domain) {
  return {.loader = loader,
          .name = text_or_empty(name),
          .file = {reinterpret_cast<const uint8_t*>(bytes), static_cast<size_t>(std::max(length, 0))},
          .protection_domain = object_of(domain)};
}

Throws<Class*> find_for_caller(Thread& thread, const char* name, bool initialize, Loader* loader, jclass caller,
                               KnownClass if_missing) {
  Class* klass =
      TRY(if_missing == KnownClass::NoClassDefFoundError ? load_class(thread, loader, text_or_empty(name))
                                                         : try_load_class(thread, loader, text_or_empty(name)));
  if (klass == nullptr) return raise(thread, if_missing, text_or_empty(name));
  if (caller != nullptr)
    TRY(check_package_access(thread, loader, get_reference(object_of(caller), KnownField::Class_protectionDomain),
                             klass));
  if (initialize) TRY(initialize_class(thread, klass));
  return klass;
}

}  // namespace

JVM_EXPORT jobject JVM_DefineClassWithSource(JNIEnv* env, const char* name, jobject loader, const jbyte* bytes,
                                             jsize length, jobject domain, const char* source) {
  return in_vm(env, [&](Thread& thread) {
    Definition definition = definition_of(loader_of(object_of(loader)), name, bytes, length, domain);
    definition.source = source != nullptr ? source : "__JVM_DefineClass__";
    const auto replacement = replacement_for_jshell_engine(definition.name, definition.source);
    if (replacement) definition.file = {reinterpret_cast<const uint8_t*>(replacement->data()), replacement->size()};
    return define_class(thread, definition);
  });
}

JVM_EXPORT jobject JVM_DefineClass(JNIEnv* env, const char* name, jobject loader, const jbyte* bytes, jsize length,
                                   jobject domain) {
  return JVM_DefineClassWithSource(env, name, loader, bytes, length, domain, nullptr);
}

JVM_EXPORT jobject JVM_LookupDefineClass(JNIEnv* env, jclass lookup, const char* name, const jbyte* bytes, jsize length,
                                         jobject domain, jboolean initialize, int flags, jobject class_data) {
  return in_vm(env, [&](Thread& thread) -> Throws<Class*> {
    if (lookup == nullptr) return raise(thread, KnownClass::IllegalArgumentException, "Lookup class is null");
    Class* lookup_class = class_of(lookup);
    Definition definition = definition_of(lookup_class->loader, name, bytes, length, domain);
    definition.source = lookup_class->name();
    definition.lookup = lookup_class;
    definition.class_data = object_of(class_data);
    definition.is_hidden = (flags & kHiddenClass) != 0;
    definition.is_nestmate = (flags & kNestmateClass) != 0;
    definition.is_strong = (flags & kStrongLoaderLink) != 0;
    definition.is_trusted = (flags & kAccessVmAnnotations) != 0;
    Class* klass = TRY(define_class(thread, definition));
    TRY(initialize != 0 ? initialize_class(thread, klass) : link_class(thread, klass));
    return klass;
  });
}

JVM_EXPORT jobject JVM_FindClassFromBootLoader(JNIEnv* env, const char* name) {
  return in_vm(env, [&](Thread& thread) { return try_load_class(thread, bootstrap_loader(), text_or_empty(name)); });
}

JVM_EXPORT jobject JVM_FindClassFromCaller(JNIEnv* env, const char* name, jboolean initialize, jobject loader,
                                           jclass caller) {
  return in_vm(env, [&](Thread& thread) {
    return find_for_caller(thread, name, initialize != 0, loader_of(object_of(loader)), caller,
                           KnownClass::ClassNotFoundException);
  });
}

JVM_EXPORT jobject JVM_FindClassFromClass(JNIEnv* env, const char* name, jboolean initialize, jclass from) {
  return in_vm(env, [&](Thread& thread) {
    Loader* loader = from != nullptr ? class_of(from)->loader.get() : bootstrap_loader();
    return find_for_caller(thread, name, initialize != 0, loader, from, KnownClass::NoClassDefFoundError);
  });
}

JVM_EXPORT jobject JVM_FindLoadedClass(JNIEnv* env, jobject loader, jstring name) {
  return in_vm(env, [&](Thread&) -> Class* {
    if (name == nullptr) return nullptr;
    return find_loaded_class(loader_of(object_of(loader)), slashed(text_of(object_of(name))));
  });
}

JVM_EXPORT jobject JVM_FindPrimitiveClass(JNIEnv* env, const char* name) {
  return in_vm(env, [&](Thread& thread) -> Throws<Class*> {
    for (const char letter : std::string_view("ZCFDBSIJV")) {
      Class* klass = primitive_class(basic_type_of(letter));
      if (klass->name() == text_or_empty(name)) return klass;
    }
    return raise(thread, KnownClass::ClassNotFoundException, text_or_empty(name));
  });
}

}  // namespace dewar
