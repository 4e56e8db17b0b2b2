// Loader records, and loading by name (JVMS 5.3.1 to 5.3.3).
#include <optional>

#include "base/options.h"
#include "base/persistent.h"
#include "gc/access.h"
#include "runtime/calls.h"
#include "runtime/classes/constraints.h"
#include "runtime/classes/linking.h"
#include "runtime/classes/modules.h"
#include "runtime/classes/records.h"
#include "runtime/classes/timeline.h"
#include "runtime/classes/wording.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/strings.h"
#include "runtime/threads/monitors.h"

namespace dewar {
namespace {

PERSISTENT Loader* bootstrap = nullptr;
Loader* application = nullptr;

Loader* make_loader(Loader::Kind kind, Object* java_loader) {
  auto* loader = make_owner<Loader>();
  loader->kind = kind;
  loader->is_permanent = is_builtin_loader(loader) || !options.ClassUnloading;
  loader->unnamed_module.loader = loader;
  publish_owner(*loader, java_loader);
  return loader;
}

Object* parent_of(const Loader& loader) {
  return get_reference(java_loader_of(&loader), KnownField::ClassLoader_parent);
}

Loader::Kind kind_of(const Class* klass) {
  if (klass == known(KnownClass::PlatformClassLoader)) return Loader::Kind::Platform;
  if (klass == known(KnownClass::AppClassLoader)) return Loader::Kind::Application;
  return klass == known(KnownClass::DelegatingClassLoader) ? Loader::Kind::Reflection : Loader::Kind::Custom;
}

struct ArrayName {
  size_t dimensions;
  Class* primitive;  // The element class; or null, and then it has this name.
  std::string_view element;
};

std::optional<ArrayName> split_array_name(std::string_view name) {
  if (!is_valid_field_descriptor(name)) return {};
  const size_t dimensions = name.find_first_not_of('[');
  if (name[dimensions] != 'L') return ArrayName{dimensions, primitive_class(basic_type_of(name[dimensions])), {}};
  return ArrayName{dimensions, nullptr, class_name_of(name.substr(dimensions))};
}

Throws<Class*> try_load_array_class(Thread& thread, Loader* loader, std::string_view name) {
  const auto parts = split_array_name(name);
  if (!parts) return nullptr;
  Class* klass = parts->primitive != nullptr ? parts->primitive : TRY(try_load_class(thread, loader, parts->element));
  for (size_t level = 0; klass != nullptr && level < parts->dimensions; ++level)
    klass = TRY(array_class_of(thread, klass));
  return klass;
}

// JVMS 5.3.2
Throws<Class*> ask_java_loader(Thread& thread, Loader& loader, std::string_view name) {
  const Rooted<> java_loader(thread, java_loader_of(&loader));
  std::optional<Synchronized> serialised;
  if (get_reference(java_loader, KnownField::ClassLoader_parallelLockMap) == nullptr) {
    serialised.emplace(thread, java_loader);
    if (Class* klass = loader.dictionary.find(name)) return klass;
  }
  Object* java_name = TRY(new_string(thread, dotted(name)));
  auto* mirror = TRY(call_virtual(thread, known(KnownMethod::ClassLoader_loadClass), {java_loader.get(), java_name}))
                     .as<Object*>();
  Class* klass = mirror != nullptr ? class_of_mirror(mirror) : nullptr;
  if (klass == nullptr || klass->is_primitive() || klass->is_hidden || klass->name() != name) return nullptr;
  const auto recorded = [&] {
    const Locked locked(class_lock);
    return record_class(loader, *klass);
  }();
  if (!recorded) return raise(thread, KnownClass::LinkageError, recorded.error());
  return klass;
}

}  // namespace

void create_bootstrap_loader() { bootstrap = make_loader(Loader::Kind::Bootstrap, nullptr); }
Loader* bootstrap_loader() { return bootstrap; }
Object* java_loader_of(const Loader* loader) { return loader->holder.object; }
bool is_builtin_loader(const Loader* loader) { return loader->kind <= Loader::Kind::Application; }
Loader* system_loader() { return application != nullptr ? application : bootstrap; }
void set_system_loader(Loader* loader) { application = loader; }

Loader* loader_of(Object* java_loader) {
  if (java_loader == nullptr) return bootstrap;
  auto& record = field_of<Near<Loader>>(java_loader, KnownField::ClassLoader_record);
  if (Loader* loader = load_acquire(record)) return loader;
  const Locked locked(class_lock);
  if (record == nullptr) store_release(record, make_loader(kind_of(java_loader->klass()), java_loader));
  return record;
}

std::string describe_loader(const Loader* loader) { return describe_java_loader(java_loader_of(loader)); }

std::expected<void, std::string> check_unclaimed(const Loader& loader, const Class& klass) {
  const std::string_view kind = describe_kind(klass);
  if (const Class* other = loader.dictionary.find(klass.name())) {
    return std::unexpected(format("loader {} attempted duplicate {} definition for {}. ({})", describe_loader(&loader),
                                  kind, external_name(klass), describe_origin(*other)));
  }
  const Class* other = constrained_class(loader, klass.name());
  if (other == nullptr || other == &klass) return {};
  return std::unexpected(
      format("loader constraint violation: loader {} wants to load {} {}. A different {} with the same name was "
             "previously loaded by {}. ({})",
             describe_loader(&loader), kind, external_name(klass), describe_kind(*other),
             describe_loader(other->loader), describe_origin(*other)));
}

std::expected<void, std::string> record_class(Loader& loader, Class& klass) {
  if (loader.dictionary.find(klass.name()) == &klass) return {};
  if (auto unclaimed = check_unclaimed(loader, klass); !unclaimed) return unclaimed;
  settle_constraint(loader, klass);
  add_dependency(loader, *klass.owner);
  loader.dictionary.add(loader.arena, &klass);
  if (klass.loader != &loader) note_initiation(loader, klass);
  return {};
}

Class* find_loaded_class(const Loader* loader, std::string_view name) {
  if (!name.starts_with('[')) return loader->dictionary.find(name);
  const auto parts = split_array_name(name);
  if (!parts) return nullptr;
  Class* klass = parts->primitive != nullptr ? parts->primitive : loader->dictionary.find(parts->element);
  for (size_t level = 0; klass != nullptr && level < parts->dimensions; ++level)
    klass = load_acquire(klass->array_class);
  return klass;
}

Throws<Class*> try_load_class(Thread& thread, Loader* loader, std::string_view name) {
  if (name.starts_with('[')) return try_load_array_class(thread, loader, name);
  if (Class* klass = loader->dictionary.find(name)) return klass;
  if (loader->is_bootstrap()) return load_bootstrap_class(thread, name);
  // An accessor's loader exists only so that the accessor can be unloaded: names mean what they mean to its parent.
  if (loader->kind == Loader::Kind::Reflection) {
    return try_load_class(thread, loader_of(parent_of(*loader)), name);
  }
  return ask_java_loader(thread, *loader, name);
}

Throws<Class*> load_class(Thread& thread, Loader* loader, std::string_view name) {
  auto loaded = try_load_class(thread, loader, name);
  if (!loaded.ok()) {
    if (!is_pending(thread, KnownClass::ClassNotFoundException)) return Thrown{};
    return raise_with_cause(thread, KnownClass::NoClassDefFoundError, name, take_exception(thread));
  }
  if (Class* klass = loaded.take()) return klass;
  return raise(thread, KnownClass::NoClassDefFoundError, name);
}

Throws<Class*> load_type(Thread& thread, Loader* loader, std::string_view descriptor) {
  const BasicType type = basic_type_of(descriptor[0]);
  if (type != BasicType::Reference) return primitive_class(type);
  return load_class(thread, loader, class_name_of(descriptor));
}

Throws<Class*> require(Thread& thread, KnownClass id) {
  Class* klass = known(id) != nullptr ? known(id) : TRY(load_class(thread, bootstrap, name_of(id)));
  TRY(initialize_class(thread, klass));
  return klass;
}

bool has_security_manager() {
  const Class* system = known(KnownClass::System);
  return system != nullptr && get_reference(mirror_of(system), KnownField::System_security) != nullptr;
}

Throws<void> check_package_access(Thread& thread, const Loader* loader, Object* protection_domain, const Class* klass) {
  if (protection_domain == nullptr || loader->is_bootstrap() || !has_security_manager()) return {};
  klass = element_class_of(klass);
  if (klass->is_primitive()) return {};
  Method* check = known(KnownMethod::ClassLoader_checkPackageAccess);
  TRY(call(thread, check, {java_loader_of(loader), mirror_of(klass), protection_domain}));
  return {};
}

}  // namespace dewar
