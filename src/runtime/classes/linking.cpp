// Linking (JVMS 5.4). Its steps are idempotent, so threads that race simply both do them, and a failure recurs.
#include "runtime/classes/linking.h"

#include <vector>

#include "base/options.h"
#include "runtime/classes/constraints.h"
#include "runtime/classes/member_lookup.h"
#include "runtime/classes/records.h"
#include "runtime/classes/resolution.h"
#include "runtime/classes/wording.h"
#include "runtime/objects/exceptions.h"

namespace dewar {
namespace {

bool is_linked(const Class* klass) { return load_acquire(klass->state) != ClassState::Loaded; }

// JVMS 5.4.2
Throws<void> constrain_override(Thread& thread, const Class& klass, const Method& selected, const Method& overridden) {
  const Class& below = *selected.holder;
  const Class& above = *overridden.holder;
  if (below.loader == above.loader) return {};
  const std::string_view contested = add_constraints(selected.descriptor(), below.loader, above.loader);
  if (contested.empty()) return {};
  if (above.is(kInterface)) {
    return raise(
        thread, KnownClass::LinkageError,
        "loader constraint violation in interface itable initialization for class {}: when selecting method {} "
        "the class loader {} for super interface {}, and the class loader {} of the selected method's {}, {} "
        "have different Class objects for the type {} used in the signature ({}; {})",
        external_name(klass), quote_method(above, overridden), describe_loader(above.loader), external_name(above),
        describe_loader(below.loader), describe_kind(below), external_name(below), dotted(contested),
        describe_origin(above), describe_origin(below));
  }
  return raise(
      thread, KnownClass::LinkageError,
      "loader constraint violation for class {}: when selecting overriding method {} the class loader {} of the "
      "selected method's type {}, and the class loader {} for its super type {} have different Class objects for "
      "the type {} used in the signature ({}; {})",
      external_name(klass), quote_method(below, selected), describe_loader(below.loader), external_name(below),
      describe_loader(above.loader), external_name(above), dotted(contested), describe_origin(below),
      describe_origin(above));
}

Throws<void> constrain_overrides(Thread& thread, Class& klass) {
  if (klass.loader->is_bootstrap() || klass.is(kInterface) || klass.skips_checks) return {};
  for (uint32_t slot = 0; slot < klass.super->vtable_length; ++slot) {
    const Method* inherited = klass.super->vtable()[slot];
    if (klass.vtable()[slot] != inherited) TRY(constrain_override(thread, klass, *klass.vtable()[slot], *inherited));
  }

  // Most classes have only their own loader's and the bootstrap loader's supertypes, and then only an interface of
  // the latter can be implemented across loaders.
  const auto is_foreign = [&](const Class* other) {
    return other->loader != klass.loader && !other->loader->is_bootstrap();
  };
  bool has_foreign_supertype = false;
  for (const Class* super = klass.super; super != nullptr; super = super->super)
    has_foreign_supertype |= is_foreign(super);
  for (const Class* interface : klass.all_interfaces) has_foreign_supertype |= is_foreign(interface);
  for (const Class* interface : klass.all_interfaces) {
    if (!has_foreign_supertype && interface->loader == klass.loader) continue;
    for (const Method& method : interface->methods) {
      if (method.is(kStatic) || method.is(kPrivate) || !needs_constraints(method.descriptor())) continue;
      if (const Method* selected = find_implementation(klass, method))
        TRY(constrain_override(thread, klass, *selected, method));
    }
  }
  return {};
}

Class* unlinked_supertype(const Class& klass) {
  if (klass.super != nullptr && !is_linked(klass.super)) return klass.super;
  for (Class* interface : klass.interfaces) {
    if (!is_linked(interface)) return interface;
  }
  return nullptr;
}

Throws<void> link_alone(Thread& thread, Class* klass) {
  if (needs_verification(*klass)) TRY(verify_class(thread, klass));
  TRY(constrain_overrides(thread, *klass));
  resolution_state(klass, 0);  // Allocates them all.
  compare_and_set(klass->state, ClassState::Loaded, ClassState::Linked);
  return {};
}

}  // namespace

bool checks_classes(const Loader& loader, bool is_from_path) {
  return loader.is_bootstrap() && !is_from_path ? options.BytecodeVerificationLocal
                                                : options.BytecodeVerificationRemote;
}

bool needs_verification(const Class& klass) {
  return klass.image != nullptr && !klass.skips_checks && checks_classes(*klass.loader, klass.is_from_path);
}

Throws<void> link_class(Thread& thread, Class* klass) {
  if (is_linked(klass)) return {};
  const Rooted<> mirror(thread, mirror_of(klass));
  // Supertypes first. A hierarchy can be deeper than the native stack.
  std::vector<Class*> waiting{klass};
  while (!waiting.empty()) {
    if (Class* supertype = unlinked_supertype(*waiting.back())) {
      waiting.push_back(supertype);
      continue;
    }
    if (!is_linked(waiting.back())) TRY(link_alone(thread, waiting.back()));
    waiting.pop_back();
  }
  return {};
}

}  // namespace dewar
