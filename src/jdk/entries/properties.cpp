// The system properties and arguments that the VM hands to the class library.
#include <cstdlib>

#include "base/arguments.h"
#include "base/format.h"
#include "base/options.h"
#include "jdk/boot/home.h"
#include "jdk/entry.h"
#include "jdk/library_objects.h"
#include "runtime/calls.h"
#include "runtime/classes/resolution.h"
#include "runtime/objects/strings.h"
#include "services/identity.h"

namespace dewar {
namespace {

std::string default_library_path() {
  constexpr const char* kSystemDirectories =
      "/usr/java/packages/lib:/usr/lib/x86_64-linux-gnu/jni:/lib/x86_64-linux-gnu:/usr/lib/x86_64-linux-gnu:"
      "/usr/lib/jni:/lib:/usr/lib";
  const char* inherited = std::getenv("LD_LIBRARY_PATH");
  return inherited != nullptr && *inherited != '\0' ? format("{}:{}", inherited, kSystemDirectories)
                                                    : kSystemDirectories;
}

// Keys and values in turn. Of two with one key the library keeps the later, so -D overrides only those before it.
Throws<Array*> system_properties(Thread& thread) {
  std::vector<std::string> texts;
  const auto add = [&](std::string_view key, std::string_view value) {
    texts.emplace_back(key);
    texts.emplace_back(value);
  };
  add("java.home", java_home());
  add("java.class.path", "");
  add("java.library.path", default_library_path());
  add("java.vm.info", execution_mode());

  std::string boot_library_path = java_home() + "/lib";
  for (const Property& property : vm_arguments.properties) {
    if (property.key == "sun.boot.library.path") {
      boot_library_path += ':' + property.value;
    } else if (property.key != "sun.nio.MaxDirectMemorySize") {
      add(property.key, property.value);
    }
  }

  add("sun.boot.library.path", boot_library_path);
  add("java.vm.specification.name", "Java Virtual Machine Specification");
  add("java.vm.specification.vendor", "Oracle Corporation");
  add("java.vm.specification.version", "17");
  add("java.vm.name", kVmName);
  add("java.vm.vendor", kVmVendor);
  TRY(library_class(thread, kLibraryVersionClass));
  add("java.vm.version", vm_version());
  add("jdk.debug", kChecked ? "fastdebug" : "release");
  if (options.UseCompiler) add("sun.management.compiler", "Dewar 64-Bit Compiler");
  if (options.MaxDirectMemorySize != 0) add("sun.nio.MaxDirectMemorySize", format("{}", options.MaxDirectMemorySize));
  if (!vm_arguments.boot_class_path_append.empty())
    add("jdk.boot.class.path.append", vm_arguments.boot_class_path_append);
  return new_platform_strings(thread, texts);
}

Throws<void> put_property(Thread& thread, jobject properties, std::string_view key, const std::string& value) {
  const Rooted<> key_string(thread, TRY(new_string(thread, key)));
  Object* value_string = TRY(new_platform_string(thread, value));
  Object* table = object_of(properties);
  Method* put = lookup_method(table->klass(), "put", "(Ljava/lang/Object;Ljava/lang/Object;)Ljava/lang/Object;");
  TRY(call_virtual(thread, put, {table, key_string.get(), value_string}));
  return {};
}

}  // namespace

JVM_EXPORT jobject JVM_GetProperties(JNIEnv* env) { return in_vm(env, system_properties); }

JVM_EXPORT jobject JVM_GetVmArguments(JNIEnv* env) {
  return in_vm(env, [](Thread& thread) { return new_platform_strings(thread, vm_arguments.given); });
}

JVM_EXPORT jobject JVM_InitAgentProperties(JNIEnv* env, jobject properties) {
  return in_vm(env, [&](Thread& thread) -> Throws<Object*> {
    TRY(put_property(thread, properties, "sun.java.command", std::string(given_property("sun.java.command"))));
    TRY(put_property(thread, properties, "sun.jvm.flags", ""));
    TRY(put_property(thread, properties, "sun.jvm.args", joined_vm_arguments()));
    return object_of(properties);
  });
}

}  // namespace dewar
