// The rules on what a class may extend and implement.
#include "runtime/classes/supertypes.h"

#include "runtime/classes/access.h"
#include "runtime/classes/records.h"
#include "runtime/classes/wording.h"
#include "runtime/objects/exceptions.h"

namespace dewar {
namespace {

// The classes whose supertypes this thread is loading, innermost first.
class Derivation {
 public:
  explicit Derivation(const Class& draft) : draft_(draft), outer_(std::exchange(innermost, this)) {}
  ~Derivation() { innermost = outer_; }
  Derivation(const Derivation&) = delete;
  Derivation& operator=(const Derivation&) = delete;

  // Asking for the same supertype on behalf of the same class again means that the request can never end.
  Throws<Class*> load(Thread& thread, uint16_t index) {
    wanted_ = draft_.image->indirect_text(index);
    for (const Derivation* outer = outer_; outer != nullptr; outer = outer->outer_) {
      if (outer->draft_.loader == draft_.loader && outer->draft_.name() == draft_.name() && outer->wanted_ == wanted_) {
        return raise(thread, KnownClass::ClassCircularityError, draft_.name());
      }
    }
    // A hidden class may extend an ordinary one of its own name.
    if (wanted_ == draft_.image->name() && (!draft_.is_hidden || find_loaded_class(draft_.loader, wanted_) == nullptr))
      return raise(thread, KnownClass::ClassCircularityError, wanted_);
    return load_class(thread, draft_.loader, wanted_);
  }

 private:
  static constinit inline thread_local Derivation* innermost = nullptr;
  const Class& draft_;
  Derivation* outer_;
  std::string_view wanted_;
};

bool is_permitted(const Class& draft, const Class& super) {
  const auto permitted = super.image->attribute(super.image->attributes, "PermittedSubclasses");
  if (!permitted) return true;
  return draft.package->module == super.package->module && (draft.is(kPublic) || draft.package == super.package) &&
         lists_class(*super.image, *permitted, draft.name());
}

Throws<void> check_access(Thread& thread, Class& draft, Class& super) {
  if (can_access_class(&draft, &super)) return {};
  if (super.is(kPublic)) {
    return raise(thread, KnownClass::IllegalAccessError, "{} check failed: {}",
                 super.is(kInterface) ? "superinterface" : "superclass access",
                 describe_module_denial(thread, draft, super));
  }
  const char* role = super.is(kInterface)  ? "superinterface"
                     : super.is(kAbstract) ? "abstract superclass"
                                           : "superclass";
  return raise(thread, KnownClass::IllegalAccessError, "class {} cannot access its {} {} ({})", external_name(draft),
               role, external_name(super), describe_modules_of(draft, super));
}

Throws<void> check_superclass(Thread& thread, Class& draft, Class& super) {
  const auto incompatible = [&](std::string_view relation, std::string_view ending = {}) {
    return raise(thread, KnownClass::IncompatibleClassChangeError, "class {} {} {}{}", external_name(draft), relation,
                 external_name(super), ending);
  };
  if (super.is(kInterface)) return incompatible("has interface", " as super class");
  if (super.is(kFinal)) return incompatible("cannot inherit from final class");
  if (!is_permitted(draft, super)) return incompatible("cannot inherit from sealed class");
  if (super.skips_checks || &super == known(KnownClass::MagicAccessorImpl)) {
    if (!draft.loader->is_bootstrap() && draft.loader->kind != Loader::Kind::Reflection) {
      return raise(thread, KnownClass::IllegalAccessError,
                   "class {} loaded by {} cannot access jdk/internal/reflect superclass {}", external_name(draft),
                   describe_loader(draft.loader), external_name(super));
    }
    draft.skips_checks = true;
  }
  return check_access(thread, draft, super);
}

}  // namespace

Throws<std::vector<Class*>> load_supertypes(Thread& thread, Class& draft, const Rooted<>& protection_domain) {
  const ClassImage& image = *draft.image;
  Derivation derivation(draft);
  std::vector<Class*> interfaces;
  interfaces.reserve(image.interface_count);
  for (size_t position = 0; position < image.interface_count; ++position) {
    Class* interface = TRY(derivation.load(thread, image.interface_index(position)));
    TRY(check_package_access(thread, draft.loader, protection_domain, interface));
    if (!interface->is(kInterface)) {
      return raise(thread, KnownClass::IncompatibleClassChangeError,
                   "class {} can not implement {}, because it is not an interface ({} is in {})", external_name(draft),
                   external_name(*interface), external_name(*interface), describe_module_of(*interface));
    }
    interfaces.push_back(interface);
  }
  if (image.super_class != 0) {
    draft.super = TRY(derivation.load(thread, image.super_class));
    TRY(check_package_access(thread, draft.loader, protection_domain, draft.super));
    TRY(check_superclass(thread, draft, *draft.super));
  }
  for (Class* interface : interfaces) {
    if (!is_permitted(draft, *interface)) {
      return raise(thread, KnownClass::IncompatibleClassChangeError, "class {} cannot {} sealed interface {}",
                   external_name(draft), draft.is(kInterface) ? "extend" : "implement", external_name(*interface));
    }
    TRY(check_access(thread, draft, *interface));
  }
  return interfaces;
}

}  // namespace dewar
