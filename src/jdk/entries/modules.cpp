// The JVM_* entry points for modules and the bootstrap loader's packages.
#include "runtime/classes/modules.h"

#include <vector>

#include "jdk/entry.h"
#include "jdk/library_objects.h"
#include "runtime/objects/strings.h"

namespace dewar {
namespace {

void export_package(JNIEnv* env, jobject from, jstring package, ExportTarget target, jobject to) {
  in_vm(env, [&](Thread& thread) {
    return add_module_exports(thread, object_of(from), object_of(package), target, object_of(to));
  });
}

}  // namespace

JVM_EXPORT void JVM_DefineModule(JNIEnv* env, jobject module, jboolean is_open, jstring version, jstring location,
                                 jobjectArray packages) {
  in_vm(env, [&](Thread& thread) {
    return define_module(thread, object_of(module), is_open != 0, object_of(version), object_of(location),
                         array_of(packages));
  });
}

JVM_EXPORT void JVM_SetBootLoaderUnnamedModule(JNIEnv* env, jobject module) {
  in_vm(env, [&](Thread& thread) { return set_bootstrap_unnamed_module(thread, object_of(module)); });
}

JVM_EXPORT void JVM_AddModuleExports(JNIEnv* env, jobject from, jstring package, jobject to) {
  export_package(env, from, package, to != nullptr ? ExportTarget::One : ExportTarget::All, to);
}

JVM_EXPORT void JVM_AddModuleExportsToAllUnnamed(JNIEnv* env, jobject from, jstring package) {
  export_package(env, from, package, ExportTarget::AllUnnamed, nullptr);
}

JVM_EXPORT void JVM_AddModuleExportsToAll(JNIEnv* env, jobject from, jstring package) {
  export_package(env, from, package, ExportTarget::All, nullptr);
}

JVM_EXPORT void JVM_AddReadsModule(JNIEnv* env, jobject from, jobject to) {
  in_vm(env, [&](Thread& thread) { return add_module_reads(thread, object_of(from), object_of(to)); });
}

JVM_EXPORT jobject JVM_GetSystemPackage(JNIEnv* env, jstring name) {
  return in_vm(env, [&](Thread& thread) -> Throws<Object*> {
    const std::string wanted = text_of(object_of(name));
    std::string_view found;
    for_each_bootstrap_package([&](std::string_view package, std::string_view location) {
      if (package == wanted) found = location;
    });
    if (found.empty()) return nullptr;
    return new_string(thread, found);
  });
}

JVM_EXPORT jobject JVM_GetSystemPackages(JNIEnv* env) {
  return in_vm(env, [&](Thread& thread) -> Throws<Object*> {
    std::vector<std::string_view> names;
    for_each_bootstrap_package([&](std::string_view package, std::string_view) { names.push_back(package); });
    return generate_array(thread, known(KnownClass::String), names.size(),
                          [&](size_t index) { return new_string(thread, names[index]); });
  });
}

}  // namespace dewar
