// Resolves class, field and method constants (JVMS 5.4.3.1 to 5.4.3.4).
//
// A result needs no root of its own: the referring class's loader keeps alive every class that it has initiated, and
// those keep their supertypes.
#include "runtime/classes/resolution.h"

#include "runtime/classes/access.h"
#include "runtime/classes/constraints.h"
#include "runtime/classes/resolve_once.h"
#include "runtime/classes/versions.h"
#include "runtime/classes/wording.h"
#include "runtime/objects/exceptions.h"

namespace dewar {
namespace {

template <typename Record, typename Attempt>
Record* peek(Class* from, uint16_t index, const Attempt& attempt) {
  const uint32_t state = load_acquire(resolution_state(from, index));
  return state == 0 ? attempt() : settled_record<Record>(state);
}

Throws<Class*> load_accessible_class(Thread& thread, Class* from, uint16_t index) {
  if (index == from->image->this_class) return original_of(from);  // The only way to name a hidden class.
  Class* target = TRY(load_class(thread, from->loader, from->image->indirect_text(index)));
  TRY(check_class_access(thread, from, target));
  return target;
}

// An array's clone() is public, although it is Object's.
bool is_array_clone(const Class* named, const Method& method) { return named->is_array() && method.name() == "clone"; }

bool is_constrained(const Class* from, const Member& member, std::string_view descriptor) {
  return from->loader != member.holder->loader && !from->skips_checks && needs_constraints(descriptor);
}

bool expects_interface(const Class* from, uint16_t index) {
  return from->image->tag(index) == ConstantTag::InterfaceMethod;
}

}  // namespace

Throws<void> constrain_field(Thread& thread, Class* caller, const Field& field) {
  if (!is_constrained(caller, field, field.descriptor())) return {};
  const Class& holder = *field.holder;
  const std::string contested = dotted(add_constraints(field.descriptor(), caller->loader, holder.loader));
  if (contested.empty()) return {};
  return raise(
      thread, KnownClass::LinkageError,
      "loader constraint violation: when resolving field \"{}\" of type {}, the class loader {} of the current "
      "class, {}, and the class loader {} for the field's defining {}, {}, have different Class objects for type {} "
      "({}; {})",
      field.name(), contested, describe_loader(caller->loader), external_name(*caller), describe_loader(holder.loader),
      describe_kind(holder), external_name(holder), contested, describe_origin(*caller), describe_origin(holder));
}

Throws<void> check_call_kind(Thread& thread, ReferenceKind kind, const Class& named, const Method& method) {
  if (method.is(kStatic) == (kind == ReferenceKind::InvokeStatic)) return {};
  const char* expectation = kind == ReferenceKind::InvokeStatic ? "Expected static"
                            : named.is(kInterface)              ? "Expected instance not static"
                                                                : "Expecting non-static";
  const bool selects = kind == ReferenceKind::InvokeVirtual || kind == ReferenceKind::InvokeInterface;
  return raise(thread, KnownClass::IncompatibleClassChangeError, "{} method {}", expectation,
               quote_method(selects ? named : *method.holder, method));
}

Throws<Field*> resolve_field(Thread& thread, Class* caller, Class* in, std::string_view name,
                             std::string_view descriptor) {
  Field* field = lookup_field(in, name, descriptor);
  if (field == nullptr) return raise(thread, KnownClass::NoSuchFieldError, name);
  if (caller == nullptr) return field;
  if (!TRY(can_access_member(thread, caller, in, *field)))
    return raise_inaccessible_member(thread, caller, *field,
                                     format("field {}.{}", external_name(*field->holder), name));
  TRY(constrain_field(thread, caller, *field));
  return field;
}

Throws<Method*> resolve_method(Thread& thread, Class* caller, Class* in, std::string_view name,
                               std::string_view descriptor, bool expects_interface) {
  if (in->is(kInterface) != expects_interface) {
    return raise(thread, KnownClass::IncompatibleClassChangeError, "Found {} {}, but {} was expected",
                 expects_interface ? "class" : "interface", external_name(*in),
                 expects_interface ? "interface" : "class");
  }
  Method* method = lookup_method(in, name, descriptor);
  if (method == nullptr) return raise(thread, KnownClass::NoSuchMethodError, quote_method(*in, name, descriptor));
  if (caller == nullptr) return method;
  const Class& holder = *method->holder;
  if (!is_array_clone(in, *method) && !TRY(can_access_member(thread, caller, in, *method)))
    return raise_inaccessible_member(thread, caller, *method, "method " + quote_method(holder, name, descriptor));
  if (!is_constrained(caller, *method, method->descriptor())) return method;
  const std::string_view contested = add_constraints(method->descriptor(), caller->loader, holder.loader);
  if (contested.empty()) return method;
  return raise(
      thread, KnownClass::LinkageError,
      "loader constraint violation: when resolving {}method {} the class loader {} of the current class, {}, "
      "and the class loader {} for the method's defining class, {}, have different Class objects for the type {} used "
      "in the signature ({}; {})",
      expects_interface ? "interface " : "", quote_method(*in, *method), describe_loader(caller->loader),
      caller->name(), describe_loader(holder.loader), holder.name(), contested, describe_origin(*caller),
      describe_origin(holder));
}

Throws<Class*> resolve_class(Thread& thread, Class* from, uint16_t index) {
  const auto attempt = [&] { return load_accessible_class(thread, from, index); };
  return resolve_once<Class>(thread, from, resolution_state(from, index), attempt, index);
}

Throws<Field*> resolve_field(Thread& thread, Class* from, uint16_t index) {
  return resolve_once<Field>(thread, from, resolution_state(from, index), [&]() -> Throws<Field*> {
    const MemberConstant constant = from->image->member(index);
    Class* in = TRY(resolve_class(thread, from, constant.owner_index));
    return resolve_field(thread, from, in, constant.name, constant.descriptor);
  });
}

Throws<Method*> resolve_method(Thread& thread, Class* from, uint16_t index) {
  return resolve_once<Method>(thread, from, resolution_state(from, index), [&]() -> Throws<Method*> {
    const MemberConstant constant = from->image->member(index);
    Class* in = TRY(resolve_class(thread, from, constant.owner_index));
    return resolve_method(thread, from, in, constant.name, constant.descriptor, expects_interface(from, index));
  });
}

Class* peek_class(Class* from, uint16_t index) {
  return peek<Class>(from, index, [&]() -> Class* {
    if (index == from->image->this_class) return original_of(from);
    if (!from->loader->is_bootstrap() && has_security_manager()) return nullptr;
    Class* target = find_loaded_class(from->loader, from->image->indirect_text(index));
    return target != nullptr && can_access_class(from, target) ? target : nullptr;
  });
}

Field* peek_field(Class* from, uint16_t index) {
  return peek<Field>(from, index, [&]() -> Field* {
    const MemberConstant constant = from->image->member(index);
    Class* in = peek_class(from, constant.owner_index);
    Field* field = in != nullptr ? lookup_field(in, constant.name, constant.descriptor) : nullptr;
    if (field == nullptr || is_constrained(from, *field, constant.descriptor)) return nullptr;
    return is_known_accessible(from, in, *field) ? field : nullptr;
  });
}

Method* peek_method(Class* from, uint16_t index) {
  return peek<Method>(from, index, [&]() -> Method* {
    const MemberConstant constant = from->image->member(index);
    Class* in = peek_class(from, constant.owner_index);
    if (in == nullptr || in->is(kInterface) != expects_interface(from, index)) return nullptr;
    Method* method = lookup_method(in, constant.name, constant.descriptor);
    if (method == nullptr || is_constrained(from, *method, method->descriptor())) return nullptr;
    return is_array_clone(in, *method) || is_known_accessible(from, in, *method) ? method : nullptr;
  });
}

}  // namespace dewar
