// What agents ask about classes, modules and objects, and their additions to the class paths.
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "base/arguments.h"
#include "gc/access.h"
#include "jdk/boot/home.h"
#include "jdk/jvmti/environment.h"
#include "runtime/calls.h"
#include "runtime/classes/boot_class_path.h"
#include "runtime/classes/records.h"
#include "runtime/classes/resolution.h"
#include "runtime/classes/versions.h"

namespace dewar::jvmti {
namespace {

jvmtiError list_classes(Thread& thread, jint* count, jclass** result, FunctionRef<bool(Class&)> is_wanted) {
  if (count == nullptr || result == nullptr) return JVMTI_ERROR_NULL_POINTER;
  std::vector<jobject> handles;
  for_each_class([&](Class& klass) {
    if (!klass.is_primitive() && is_wanted(klass)) handles.push_back(new_local(thread, mirror_of(&klass)));
  });
  *result = static_cast<jclass*>(std::calloc(handles.size() + 1, sizeof(jclass)));
  if (*result == nullptr) return JVMTI_ERROR_OUT_OF_MEMORY;
  for (*count = 0; jobject handle : handles) (*result)[(*count)++] = static_cast<jclass>(handle);
  return JVMTI_ERROR_NONE;
}

jvmtiError get_loaded_classes(jvmtiEnv* /*env*/, jint* count, jclass** result) {
  return in_live_vm([&](Thread& thread) { return list_classes(thread, count, result, [](Class&) { return true; }); });
}

// Null is the bootstrap loader.
bool is_loader(jobject handle) {
  return handle == nullptr || is_instance(object_of(handle), known(KnownClass::ClassLoader));
}

jvmtiError get_initiated_classes(jvmtiEnv* /*env*/, jobject loader, jint* count, jclass** result) {
  return in_live_vm([&](Thread& thread) {
    if (!is_loader(loader)) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
    const Loader* record = loader_of(object_of(loader));
    return list_classes(thread, count, result,
                        [&](Class& klass) { return find_loaded_class(record, klass.name()) == &klass; });
  });
}

jvmtiError is_modifiable(jvmtiEnv* /*env*/, jclass mirror, jboolean* result) {
  if (result == nullptr) return JVMTI_ERROR_NULL_POINTER;
  return in_live_vm([&](Thread&) {
    if (!is_instance(object_of(mirror), known(KnownClass::Class))) return JVMTI_ERROR_INVALID_CLASS;
    *result = static_cast<jboolean>(is_redefinable(*class_of(mirror)));
    return JVMTI_ERROR_NONE;
  });
}

jvmtiError get_object_size(jvmtiEnv* /*env*/, jobject object, jlong* result) {
  if (result == nullptr) return JVMTI_ERROR_NULL_POINTER;
  return in_live_vm([&](Thread&) {
    if (object_of(object) == nullptr) return JVMTI_ERROR_INVALID_OBJECT;
    *result = static_cast<jlong>(size_of(object_of(object)));
    return JVMTI_ERROR_NONE;
  });
}

jvmtiError get_named_module(jvmtiEnv* /*env*/, jobject loader, const char* package_name, jobject* result) {
  if (package_name == nullptr || result == nullptr) return JVMTI_ERROR_NULL_POINTER;
  return in_live_vm([&](Thread& thread) {
    if (!is_loader(loader)) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
    const Module* module = named_module_of(*loader_of(object_of(loader)), package_name);
    *result = module != nullptr ? new_local(thread, module->object->object) : nullptr;
    return JVMTI_ERROR_NONE;
  });
}

jvmtiError add_to_boot_path(jvmtiEnv* /*env*/, const char* path) {
  if (path == nullptr) return JVMTI_ERROR_NULL_POINTER;
  if (!append_to_boot_class_path(java_home(), path)) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  // The library finds resources there only if it learns of the path at its start.
  if (load_acquire(phase) == JVMTI_PHASE_ONLOAD) {
    std::string& appended = vm_arguments.boot_class_path_append;
    appended.append(appended.empty() ? "" : ":").append(path);
  }
  return JVMTI_ERROR_NONE;
}

jvmtiError add_to_class_path(jvmtiEnv* /*env*/, const char* path) {
  if (path == nullptr) return JVMTI_ERROR_NULL_POINTER;
  if (load_acquire(phase) == JVMTI_PHASE_ONLOAD) {
    const auto found = std::ranges::find(vm_arguments.properties, "java.class.path", &Property::key);
    if (found != vm_arguments.properties.end()) {
      found->value.append(":").append(path);
    } else {
      vm_arguments.properties.emplace_back("java.class.path", path);
    }
    return JVMTI_ERROR_NONE;
  }
  if (load_acquire(phase) != JVMTI_PHASE_LIVE) return JVMTI_ERROR_WRONG_PHASE;
  if (access(path, R_OK) != 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  return in_live_vm([&](Thread& thread) {
    Throws<Object*> text = new_platform_string(thread, path);
    if (!text.ok()) return JVMTI_ERROR_OUT_OF_MEMORY;
    Object* loader = java_loader_of(system_loader());
    Method* append = lookup_method(loader->klass(), "appendToClassPathForInstrumentation", "(Ljava/lang/String;)V");
    if (append == nullptr || append->is(kStatic)) return JVMTI_ERROR_CLASS_LOADER_UNSUPPORTED;
    return call(thread, append, {loader, text.take()}).ok() ? JVMTI_ERROR_NONE : JVMTI_ERROR_INTERNAL;
  });
}

}  // namespace

Module* named_module_of(const Loader& loader, std::string_view package_name) {
  const Package* package = loader.packages.find(package_name);
  if (package == nullptr || !package->module->is_named() || package->module->object == nullptr) return nullptr;
  return package->module;
}

void add_class_functions(jvmtiInterface_1_& table) {
  table.GetLoadedClasses = get_loaded_classes;
  table.GetClassLoaderClasses = get_initiated_classes;
  table.IsModifiableClass = is_modifiable;
  table.GetObjectSize = get_object_size;
  table.GetNamedModule = get_named_module;
  table.AddToBootstrapClassLoaderSearch = add_to_boot_path;
  table.AddToSystemClassLoaderSearch = add_to_class_path;
}

}  // namespace dewar::jvmti
