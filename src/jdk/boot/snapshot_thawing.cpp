// Gives the library of a mapped snapshot this process's own state.
#include <algorithm>

#include "archive/snapshot/freezing.h"
#include "archive/snapshot/usage.h"
#include "base/arguments.h"
#include "base/log.h"
#include "base/random.h"
#include "base/system.h"
#include "jdk/boot/snapshot.h"
#include "jdk/boot/snapshot_state.h"
#include "runtime/calls.h"
#include "runtime/classes/linking.h"
#include "runtime/classes/modules.h"
#include "runtime/classes/named_fields.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/strings.h"
#include "runtime/threads/java_threads.h"

namespace dewar {
namespace {

constexpr std::string_view kModuleBootstrap = "jdk/internal/module/ModuleBootstrap";
constexpr std::string_view kClassLoaders = "jdk/internal/loader/ClassLoaders";
constexpr std::string_view kBootLoader = "jdk/internal/loader/BootLoader";
constexpr std::string_view kBuiltinLoader = "jdk/internal/loader/BuiltinClassLoader";

// These only add to a boot layer that exists.
bool adjusts_layer(const Property& property) {
  return property.key.starts_with("jdk.module.addreads.") || property.key.starts_with("jdk.module.addexports.") ||
         property.key.starts_with("jdk.module.addopens.");
}

void set_machine_statics() {
  set_static<int32_t>(loaded_boot_class("java/util/concurrent/ConcurrentHashMap"), "NCPU", available_processors());
  // It decides only the order of iteration, never where an element is kept.
  const uint64_t salt = Random(wall_clock_nanoseconds()).next() & UINT32_MAX;
  const Class* collections = loaded_boot_class("java/util/ImmutableCollections");
  set_static<uint64_t>(collections, "SALT32L", salt);
  set_static<bool>(collections, "REVERSE", (salt & 1) == 0);
}

// The Reference Handler and the Finalizer, which the library believes that it has started.
Throws<void> start_system_threads(Thread& thread) {
  const Class* group_class = known(KnownClass::ThreadGroup);
  const Rooted<> group(thread, get_reference(get_reference(thread.java_thread, KnownField::Thread_group),
                                             offset_of(group_class, "parent")));
  const int32_t count = group->field<int32_t>(offset_of(group_class, "nthreads"));
  for (int32_t index = 0; index < count; ++index) {
    TRY(start_java_thread(thread,
                          get_element(as_array(get_reference(group, offset_of(group_class, "threads"))), index)));
  }
  return {};
}

Throws<void> keep_boot_layer(Thread& thread) {
  Object* home = TRY(call_static(thread, loaded_boot_class("jdk/internal/util/StaticProperty"), "javaHome",
                                 "()Ljava/lang/String;"))
                     .as<Object*>();
  set_static<Object*>(loaded_boot_class(kBootLoader), "JAVA_HOME", home);

  Object* key = TRY(intern(thread, "java.class.path"));
  const Slot class_path = TRY(
      call_static(thread, known(KnownClass::System), "getProperty", "(Ljava/lang/String;)Ljava/lang/String;", {key}));
  Object* search_path = TRY(construct(thread, loaded_boot_class("jdk/internal/loader/URLClassPath"),
                                      "(Ljava/lang/String;Z)V", {class_path, false}));
  set_reference(get_static(loaded_boot_class(kClassLoaders), "APP_LOADER"),
                offset_of(loaded_boot_class(kBuiltinLoader), "ucp"), search_path);

  if (std::ranges::any_of(vm_arguments.properties, adjusts_layer)) {
    Class* bootstrap = loaded_boot_class(kModuleBootstrap);
    for (const std::string_view step : {"addExtraReads", "addExtraExportsAndOpens"}) {
      TRY(call(thread, bootstrap->find_method(step), {get_static(known(KnownClass::System), "bootLayer")}));
    }
  }
  TRY(call_static(thread, loaded_boot_class("jdk/internal/misc/VM"), "initLevel", "(I)V", {2}));
  return {};
}

// Reports a mistake in an option as initPhase2 does.
Throws<bool> keep_boot_layer_or_report(Thread& thread) {
  if (keep_boot_layer(thread).ok()) return true;
  const Rooted<> failure(thread, take_exception(thread));
  Object* message = TRY(intern(thread, "Error occurred during initialization of boot layer"));
  TRY(call(thread, known(KnownClass::System)->find_method("logInitException"), {false, false, message, failure.get()}));
  return false;
}

// The classes that hold the built-in loaders and the boot layer start over. The sites that name them stay linked and
// will not ask for initialisation, so each comes after those that it uses.
Throws<bool> rebuild_boot_layer(Thread& thread) {
  constexpr std::string_view kHolders[] = {"jdk/internal/loader/ArchivedClassLoaders",
                                           "jdk/internal/module/ArchivedBootLayer",
                                           "jdk/internal/module/ArchivedModuleGraph",
                                           kBuiltinLoader,
                                           kClassLoaders,
                                           kBootLoader,
                                           "jdk/internal/module/ModuleLoaderMap$Mapper",
                                           kModuleBootstrap};
  undefine_boot_modules();
  set_static<Object*>(known(KnownClass::System), "bootLayer", nullptr);
  set_static<Object*>(loaded_boot_class("jdk/internal/module/SystemModuleFinders"), "cachedSystemModuleFinder",
                      nullptr);
  for (const std::string_view name : kHolders) {
    Class* klass = loaded_boot_class(name);
    forget_initialization(*klass);
    TRY(initialize_class(thread, klass));
  }
  return TRY(call(thread, known(KnownMethod::System_initPhase2), {false, false})).as<int32_t>() == 0;
}

}  // namespace

Throws<bool> thaw_library(Thread& thread) {
  if (is_logged(LogLevel::Info, LogTag::ClassLoad)) {
    for (ClassId id = 1; class_table()[id] != nullptr; ++id) {
      if (class_table()[id]->image != nullptr)
        LOG(Info, ClassLoad, "{} source: boot snapshot", external_name(*class_table()[id]));
    }
  }
  restore_attention_if_needed();
  adopt_java_thread(thread, snapshot_state.main_thread->object);
  set_machine_statics();
  for (Method* setup : snapshot_state.native_setups) TRY(call(thread, setup, {}));
  TRY(call(thread, known(KnownMethod::System_initPhase1), {}));
  TRY(start_system_threads(thread));
  Class* locale = loaded_boot_class("java/util/Locale");
  set_static<Object*>(locale, "defaultLocale",
                      TRY(call_static(thread, locale, "initDefault", "()Ljava/util/Locale;")).as<Object*>());

  const bool needs_other_layer = !vm_arguments.boot_class_path_append.empty() ||
                                 std::ranges::any_of(vm_arguments.properties, [](const Property& property) {
                                   return is_module_option(property) && !adjusts_layer(property);
                                 });
  return needs_other_layer ? rebuild_boot_layer(thread) : keep_boot_layer_or_report(thread);
}

}  // namespace dewar
