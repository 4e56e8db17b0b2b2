// Modules, their packages, and who reads and exports what (JVMS 5.3.6).
#include "runtime/classes/modules.h"

#include <algorithm>
#include <unordered_set>
#include <vector>

#include "base/log.h"
#include "base/persistent.h"
#include "gc/access.h"
#include "gc/roots.h"
#include "runtime/calls.h"
#include "runtime/classes/records.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/strings.h"

namespace dewar {
namespace {

constexpr std::string_view kBaseModuleName = "java.base";

PERSISTENT Module* java_base = nullptr;

// An edge to a module, from a module that reads it or from a package that is exported to it. Under class_lock.
std::unordered_set<uint64_t>& edges() {
  static auto& set = *new std::unordered_set<uint64_t>;
  return set;
}

// Those of the snapshot, sorted.
PERSISTENT NearSpan<uint64_t> frozen_edges;

uint64_t edge(const LoaderPart& from, const LoaderPart& to) { return (address_of(&from) << 32) | address_of(&to); }

void add_edge(const LoaderPart& from, const Module& to) {
  const Locked locked(class_lock);
  edges().insert(edge(from, to));
}

bool has_edge(const LoaderPart& from, const Module& to) {
  if (std::ranges::binary_search(frozen_edges, edge(from, to))) return true;
  const Locked locked(class_lock);
  return edges().contains(edge(from, to));
}

Loader& loader_of_module(Object* module) { return *loader_of(get_reference(module, KnownField::Module_loader)); }

Throws<Module*> record_of(Thread& thread, Object* module, std::string_view role) {
  if (module == nullptr) return raise(thread, KnownClass::NullPointerException, "{} is null", role);
  if (module->klass() == known(KnownClass::Module)) {
    if (Module* record = load_acquire(field_of<Near<Module>>(module, KnownField::Module_record))) return record;
    if (get_reference(module, KnownField::Module_name) == nullptr) return &loader_of_module(module).unnamed_module;
  }
  return raise(thread, KnownClass::IllegalArgumentException, "{} is invalid", role);
}

Package* add_package(Module& module, std::string_view name) REQUIRES(class_lock) {
  Loader& loader = *module.loader;
  auto* package = loader.arena.make<Package>();
  package->loader = &loader;
  package->module = &module;
  package->name_text = copy_text(loader.arena, name);
  loader.packages.add(loader.arena, package);
  return package;
}

// The message of an IllegalStateException, or nothing.
std::string find_clash(const Loader& loader, std::string_view name, const std::vector<std::string>& packages) {
  if (loader.modules.find(name) != nullptr) return format("Module {} is already defined", name);
  for (const std::string& package_name : packages) {
    const Package* package = loader.packages.find(package_name);
    if (package == nullptr || package->module->name() == name) continue;
    const Module& other = *package->module;
    return format("Package {} for module {} is already in {} defined to the class loader", dotted(package_name), name,
                  other.is_named() ? format("another module, {},", other.name()) : "the unnamed module");
  }
  return {};
}

Throws<std::vector<std::string>> package_names(Thread& thread, Array* packages, const Loader& loader) {
  std::vector<std::string> names;
  for (int32_t index = 0; packages != nullptr && index < packages->length; ++index) {
    Object* string = get_element(packages, index);
    if (!is_instance(string, known(KnownClass::String)))
      return raise(thread, KnownClass::IllegalArgumentException, "Bad package name");
    const std::string& name = names.emplace_back(slashed(text_of(string)));
    if (!loader.is_privileged() && (name == "java" || is_reserved_name(name))) {
      return raise(thread, KnownClass::IllegalArgumentException,
                   "Class loader (instance of): {} tried to define prohibited package name: {}",
                   describe_loader(&loader), dotted(name));
    }
  }
  return names;
}

void set_module_of_classes(const Module& module) {
  for_each_class([&](const Class& klass) {
    if (klass.package->module == &module)
      set_reference(mirror_of(&klass), KnownField::Class_module, module.object->object);
  });
}

}  // namespace

void create_base_module() {
  java_base = bootstrap_loader()->arena.make<Module>();
  java_base->loader = bootstrap_loader();
  java_base->name_text = kBaseModuleName;
}

Module* base_module() { return java_base; }
bool is_base_module_defined() { return load_acquire(java_base->object) != nullptr; }

Package* package_for(Loader& loader, std::string_view name) {
  if (Package* package = loader.packages.find(name)) return package;
  const Locked locked(class_lock);
  if (Package* package = loader.packages.find(name)) return package;
  return add_package(loader.is_bootstrap() && !is_base_module_defined() ? *java_base : loader.unnamed_module, name);
}

Object* java_module_of(const Class& klass) {
  if (const Root* root = klass.package->module->object) return root->object;
  Object* java_loader = java_loader_of(klass.loader);
  return java_loader != nullptr ? get_reference(java_loader, KnownField::ClassLoader_unnamedModule) : nullptr;
}

Throws<void> define_module(Thread& thread, Object* module, bool is_open, Object* version, Object* location,
                           Array* packages) {
  if (module == nullptr) return raise(thread, KnownClass::NullPointerException, "Null module object");
  Object* java_name =
      module->klass() == known(KnownClass::Module) ? get_reference(module, KnownField::Module_name) : nullptr;
  if (java_name == nullptr) return raise(thread, KnownClass::IllegalArgumentException, "Module name cannot be null");
  const std::string name = text_of(java_name);
  Loader& loader = loader_of_module(module);
  const bool is_base = name == kBaseModuleName;
  if (is_base && !loader.is_bootstrap())
    return raise(thread, KnownClass::IllegalArgumentException, "Class loader must be the boot class loader");
  const std::vector<std::string> names = TRY(package_names(thread, packages, loader));

  std::string clash;
  {
    const Locked locked(class_lock);
    clash = find_clash(loader, name, names);
    if (clash.empty()) {
      Module& record = is_base ? *java_base : *loader.arena.make<Module>();
      record.loader = &loader;
      record.name_text = copy_text(loader.arena, name);
      if (version != nullptr) record.version = copy_text(loader.arena, text_of(version));
      if (location != nullptr) record.location = copy_text(loader.arena, text_of(location));
      record.is_open = is_open;
      store_release(record.object, add_root(loader, module));
      for (const std::string& package : names) {
        if (loader.packages.find(package) == nullptr) add_package(record, package);
      }
      loader.modules.add(loader.arena, &record);
      store_release(field_of<Near<Module>>(module, KnownField::Module_record), &record);
    }
  }
  if (!clash.empty()) return raise(thread, KnownClass::IllegalStateException, clash);
  if (is_base) set_module_of_classes(*java_base);
  LOG(Info, Module, "{} defined to loader {}", name, describe_loader(&loader));
  return {};
}

Throws<void> set_bootstrap_unnamed_module(Thread& thread, Object* module) {
  Module& record = *TRY(record_of(thread, module, "module"));
  if (&record != &bootstrap_loader()->unnamed_module) {
    return raise(thread, KnownClass::IllegalArgumentException, "module is not the boot loader's unnamed module");
  }
  store_release(record.object, add_root(*bootstrap_loader(), module));
  set_module_of_classes(record);
  return {};
}

Throws<void> add_module_reads(Thread& thread, Object* from, Object* to) {
  Module& reader = *TRY(record_of(thread, from, "from_module"));
  if (to == nullptr) {
    store_relaxed(reader.reads_all_unnamed, true);
    return {};
  }
  const Module* target = TRY(record_of(thread, to, "to_module"));
  if (reader.is_named() && target != &reader && target != java_base) add_edge(reader, *target);
  return {};
}

Throws<void> add_module_exports(Thread& thread, Object* from, Object* package_name, ExportTarget target, Object* to) {
  if (package_name == nullptr) return raise(thread, KnownClass::NullPointerException, "package is null");
  const Module& exporter = *TRY(record_of(thread, from, "from_module"));
  if (!exporter.is_named() || exporter.is_open) return {};
  const std::string name = text_of(package_name);
  Package* package = exporter.loader->packages.find(slashed(name));
  if (package == nullptr || package->module != &exporter) {
    return raise(thread, KnownClass::IllegalArgumentException, "Package {} not found in from_module {}", name,
                 exporter.name());
  }
  switch (target) {
    case ExportTarget::One: add_edge(*package, *TRY(record_of(thread, to, "to_module"))); break;
    case ExportTarget::AllUnnamed: store_relaxed(package->is_exported_to_unnamed, true); break;
    case ExportTarget::All: store_relaxed(package->is_exported_to_all, true); break;
  }
  return {};
}

ModuleAccess module_access(const Module& from, const Package& target) {
  const Module& exporter = *target.module;
  if (&from == &exporter) return ModuleAccess::Allowed;
  const bool reads = !from.is_named() || &exporter == java_base ||
                     (!exporter.is_named() && load_relaxed(from.reads_all_unnamed)) || has_edge(from, exporter);
  if (!reads) return ModuleAccess::NotRead;
  const bool is_exported = !exporter.is_named() || exporter.is_open || load_relaxed(target.is_exported_to_all) ||
                           (!from.is_named() && load_relaxed(target.is_exported_to_unnamed)) || has_edge(target, from);
  return is_exported ? ModuleAccess::Allowed : ModuleAccess::NotExported;
}

void freeze_modules() {
  Loader& loader = *bootstrap_loader();
  frozen_edges = loader.arena.make_span<uint64_t>(edges().size());
  std::ranges::copy(edges(), frozen_edges.begin());
  std::ranges::sort(frozen_edges);
  const char* module_image = copy_text(loader.arena, "").data();
  loader.packages.for_each([&](Package& package) {
    if (package.source != nullptr) package.source = module_image;
  });
}

void undefine_boot_modules() {
  Loader& loader = *bootstrap_loader();
  loader.modules = {};
  std::exchange(loader.packages, {}).for_each([&](Package& package) {
    if (package.module == java_base) loader.packages.add(loader.arena, &package);
  });
  java_base->object = nullptr;
}

void forget_dead_modules() {
  const auto is_dead_end = [](uint32_t address) { return is_dead(pointer_to<LoaderPart>(address)->loader); };
  std::erase_if(edges(), [&](uint64_t ends) { return is_dead_end(ends >> 32) || is_dead_end(ends); });
}

std::string_view module_name_of(const Class& klass) { return klass.package->module->name(); }
std::string_view module_version_of(const Class& klass) { return klass.package->module->version; }

std::string describe_module_of(const Class& klass) {
  const Module& module = *klass.package->module;
  const std::string loader = describe_loader(klass.loader);
  if (!module.is_named()) return "unnamed module of loader " + loader;
  // The version of the JDK's own modules says nothing.
  const bool shows_version = !module.version.empty() && !module.is_of_jdk();
  return format("module {}{}{} of loader {}", module.name(), shows_version ? "@" : "",
                shows_version ? module.version : "", loader);
}

void for_each_bootstrap_package(FunctionRef<void(std::string_view name, std::string_view location)> visit) {
  bootstrap_loader()->packages.for_each([&](const Package& package) {
    const char* source = load_relaxed(package.source);
    if (source != nullptr) visit(package.name(), package.module->location.empty() ? source : package.module->location);
  });
}

Throws<void> load_module(Thread& thread, std::string_view name) {
  Class* modules = TRY(load_class(thread, bootstrap_loader(), "jdk/internal/module/Modules"));
  Object* text = TRY(new_string(thread, name));
  TRY(call_static(thread, modules, "loadModule", "(Ljava/lang/String;)Ljava/lang/Module;", {text}));
  return {};
}

}  // namespace dewar
