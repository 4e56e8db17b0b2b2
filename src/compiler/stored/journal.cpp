// A member that a constant resolves to follows from the fingerprint of the class that the constant names. So a site
// rests on that class, and on the relations between loaders, packages and nests that made the access legal.
#include "compiler/stored/journal.h"

#include "compiler/stored/class_index.h"
#include "compiler/stored/early_resolution.h"
#include "compiler/stored_code.h"
#include "interpreter/units.h"
#include "runtime/classes/constants.h"
#include "runtime/classes/constraints.h"
#include "runtime/classes/resolution.h"

namespace dewar::compiler {
namespace {

// Code that reaches one of these through a load is many times slower than code that knows it.
bool holds_handle(const Field& field) {
  return field.descriptor().starts_with("Ljava/lang/invoke/") || field.descriptor().contains("FieldUpdater;");
}

// The constant that the text is a part of, shifted left by 16, plus the offset in it; or 0.
uint32_t place_of_text(const ClassImage& image, std::string_view text) {
  for (uint32_t index = 1; index < image.constant_count; ++index) {
    if (image.tag(index) != ConstantTag::Utf8) continue;
    const uintptr_t offset = address_of(&text.front()) - address_of(image.constant(index) + sizeof(uint16_t));
    if (offset < image.text(index).size()) return (index << 16) + offset;
  }
  return 0;
}

}  // namespace

bool Journal::can_load(const Class& klass) const {
  return klass.is_from_image && klass.loader->kind <= last_loader_to_ask(root_, effort_) && !is_generated(klass);
}

bool Journal::can_load_through(const Class& from, const Class& klass) const {
  return can_load(*element_class_of(&klass)) && naming_loader(from).kind <= last_loader_to_ask(root_, effort_);
}

bool Journal::has_class(const Class& klass) const {
  const Class& element = *element_class_of(&klass);
  if (can_load(element)) return true;
  // Two lambdas may have classes that are just alike, and only the first can be found again.
  return element.defined_at <= horizon_.warm &&
         (!element.is_hidden || find_class_by_key(key_of(element), identity_of(element), element.loader) == &element);
}

bool Journal::has_name(const Class& from, const Class* klass) const {
  if (klass == nullptr) return false;
  const Class& element = *element_class_of(klass);
  const Loader& loader = naming_loader(from);
  if (&element == &from || element.is_primitive() || can_load_through(from, element)) return true;
  if (element.loader->is_bootstrap() && leaves_to_bootstrap(loader, element.name())) return true;
  return initiation_of(loader, element) <= horizon_.warm;
}

// A class that is not known to be initialised costs only a check, so it is seldom worth waiting for.
bool Journal::has_initialized(const Class& klass, const Field* wanted_constant) const {
  // A method handle's form is initialised before any handle leads to it.
  if (klass.is_hidden && klass.loader->is_bootstrap() && klass.interfaces.size() == 0) return true;
  const bool is_worth_waiting =
      &klass == root_.holder || (wanted_constant != nullptr && holds_handle(*wanted_constant));
  return klass.initialized_at <= (is_worth_waiting ? horizon_.warm : horizon_.first_call);
}

bool Journal::admit_class_constant(Class& from, uint16_t index) {
  Class* klass = peek_class(&from, index);
  if (!has_name(from, klass)) return false;
  if (index != from.image->this_class) {
    note({Query::ClassConstant, can_load_through(from, *klass), &from, nullptr, index, klass});
  }
  return true;
}

bool Journal::admit_declared_class(Class& from, std::string_view descriptor, Class& klass) {
  // In any loader, such a name means this class or none.
  if (klass.loader->is_bootstrap() && is_reserved_name(element_class_of(&klass)->name())) return true;
  if (element_class_of(&klass)->is_primitive()) return true;
  const uint32_t place = has_name(from, &klass) ? place_of_text(*from.image, descriptor) : 0;
  if (place != 0) note({Query::DeclaredClass, can_load_through(from, klass), &from, nullptr, place, &klass});
  return place != 0;
}

bool Journal::admit_member(Class& from, uint16_t index, const Member* member) {
  if (member == nullptr) return false;
  Class& holder = *member->holder;
  const MemberConstant constant = from.image->member(index);
  const bool is_constrained = &holder != &from && !from.skips_checks && needs_constraints(constant.descriptor);
  if (is_constrained && !may_constrain_early(*from.loader, *holder.loader)) {
    std::string_view rest = constant.descriptor;
    for (std::string_view name = next_contested_name(rest); !name.empty(); name = next_contested_name(rest)) {
      const auto knows = [&](const Class& user) { return has_name(user, user.loader->dictionary.find(name)); };
      if (!knows(from) || !knows(holder)) return false;
    }
  }
  if (!admit_class_constant(from, constant.owner_index)) return false;
  if (&holder == &from) return true;
  // This also ties the holder to the other classes that the code knows.
  note({.query = Query::IsSubtype, .subject = peek_class(&from, constant.owner_index), .second = &holder, .detail = 1});
  const auto relate = [&](Query relation) { note({.query = relation, .subject = &from, .second = &holder}); };
  if (is_constrained && from.loader != holder.loader) {
    note({.query = Query::LoadersAgree, .subject = &from, .second = &holder, .operand = index});
  } else if (is_constrained && !from.loader->is_bootstrap()) {
    relate(Query::SameLoader);
  }
  if (member->is(kPublic) || from.skips_checks) return true;
  if (is_same_package(&from, &holder)) relate(member->is(kPrivate) ? Query::Nestmates : Query::SamePackage);
  return true;
}

bool Journal::admit_site(Method& method, Op op, const Site& linked) {
  Class& from = *method.holder;
  const uint16_t index = linked.constant_index;
  if (is_between(op, Op::GetInt, Op::PutStaticShort)) return admit_member(from, index, peek_field(&from, index));
  if (is_between(op, Op::InvokeStatic, Op::InvokeInterface)) {
    return admit_member(from, index, peek_method(&from, index));
  }
  if (op == Op::InvokeLinked) return !is_cautious() && linked.as<LinkedCall>()->linked_at <= horizon_.warm;
  if (index == 0) return true;
  if (from.image->tag(index) == ConstantTag::Class) return admit_class_constant(from, index);
  // The number in a dynamic constant is the program's own; and it can tell when a string was interned.
  return op == Op::LoadConstant && from.image->tag(index) != ConstantTag::String && !is_cautious();
}

}  // namespace dewar::compiler
