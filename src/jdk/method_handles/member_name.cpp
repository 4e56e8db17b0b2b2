// The natives of java.lang.invoke.MethodHandleNatives: resolving member names, and retargeting call sites.
#include "jdk/method_handles/member_name.h"

#include "compiler/compiler.h"
#include "gc/access.h"
#include "jdk/builtin.h"
#include "jdk/reflection.h"
#include "runtime/classes/linking.h"
#include "runtime/classes/loaders.h"
#include "runtime/classes/resolution.h"
#include "runtime/classes/wording.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/strings.h"

namespace dewar {
namespace {

// MethodHandleNatives.Constants
constexpr int32_t kIsMethod = 0x1'0000, kIsConstructor = 0x2'0000, kIsField = 0x4'0000, kIsCallerSensitive = 0x10'0000,
                  kIsTrustedFinal = 0x20'0000;
constexpr int kKindShift = 24;
constexpr int32_t kUnconditionalLookup = 0x20, kTrustedLookup = -1;

int32_t& flags_of(Object* member) { return field_of<int32_t>(member, KnownField::MemberName_flags); }
ReferenceKind kind_of(Object* member) { return static_cast<ReferenceKind>((flags_of(member) >> kKindShift) & 0xf); }
template <typename Record>
Near<Record>& target_of(Object* member) {
  return field_of<Near<Record>>(member, KnownField::MemberName_target);
}

void set_member(Object* member, const Class* klass, int32_t flags, ReferenceKind kind) {
  flags_of(member) = flags | (static_cast<int32_t>(kind) << kKindShift);
  set_reference(member, KnownField::MemberName_clazz, mirror_of(klass));
}

// `named` is the class in which the method was looked up.
void set_method(Object* member, Method* method, const Class* named, bool is_direct) {
  const Class* klass = method->holder;
  ReferenceKind kind = ReferenceKind::InvokeVirtual;
  const bool is_constructor = method->name() == "<init>";
  if (method->is(kStatic)) {
    kind = ReferenceKind::InvokeStatic;
  } else if (is_direct || is_constructor || method->is(kPrivate) || method->is(kFinal) || klass->is(kFinal)) {
    kind = ReferenceKind::InvokeSpecial;
  } else if (klass->is(kInterface) && named->is(kInterface)) {
    kind = ReferenceKind::InvokeInterface;
  } else if (klass->is(kInterface)) {
    klass = named;
  }
  target_of<Method>(member) = method;
  set_member(member, klass,
             (method->access & kMethodModifiers) | (is_constructor ? kIsConstructor : kIsMethod) |
                 (method->has(kCallerSensitive) ? kIsCallerSensitive : 0),
             kind);
}

void set_field(Object* member, Field* field, bool is_setter) {
  const ReferenceKind kind = field->is(kStatic) ? (is_setter ? ReferenceKind::PutStatic : ReferenceKind::GetStatic)
                                                : (is_setter ? ReferenceKind::PutField : ReferenceKind::GetField);
  target_of<Field>(member) = field;
  set_member(member, field->holder,
             (field->access & kFieldModifiers) | kIsField | (is_trusted_final(*field) ? kIsTrustedFinal : 0), kind);
}

void append_descriptor(std::string& text, Object* mirror) {
  const Class* klass = class_of_mirror(mirror);
  if (klass->is_primitive()) {
    text += descriptor_letter(klass->element_type);
  } else if (klass->is_array()) {
    text += klass->name();
  } else {
    text.append("L").append(klass->name()).append(";");
  }
}

// Of a MethodType, a Class, or a String that is one already.
std::string descriptor_of(Object* type) {
  if (type->klass() == known(KnownClass::String)) return text_of(type);
  std::string text;
  if (type->klass() == known(KnownClass::MethodType)) {
    Array* parameters = as_array(get_reference(type, KnownField::MethodType_ptypes));
    text += '(';
    for (int32_t index = 0; index < parameters->length; ++index)
      append_descriptor(text, get_element(parameters, index));
    text += ')';
    type = get_reference(type, KnownField::MethodType_rtype);
  }
  append_descriptor(text, type);
  return text;
}

Throws<void> initialize_member(Thread& thread, Object* self, Object* reflected) {
  const Rooted<> member(thread, self);
  if (reflected->klass() == known(KnownClass::ReflectField)) {
    set_field(member, field_of_reflected(reflected), false);
    return {};
  }
  Method* method = method_of_reflected(reflected);
  // The library deals with these itself when it finds `clazz` still null.
  if (is_signature_polymorphic(*method)) return {};
  TRY(link_class(thread, method->holder));
  set_method(member, method, method->holder, false);
  return {};
}

Throws<void> expand_member(Thread& thread, Object* self) {
  if (target_of<Method>(self) == nullptr) return raise(thread, KnownClass::InternalError, "nothing to expand");
  const Rooted<> member(thread, self);
  const auto fill = [&](KnownField id, std::string_view text) -> Throws<void> {
    if (get_reference(member, id) != nullptr) return {};
    Object* string = TRY(intern(thread, text));
    set_reference(member, id, string);
    return {};
  };
  const auto fill_both = [&](const auto* record) -> Throws<void> {
    TRY(fill(KnownField::MemberName_name, record->name()));
    return fill(KnownField::MemberName_type, record->descriptor());
  };
  if ((flags_of(member) & kIsField) != 0) return fill_both(target_of<Field>(member).get());
  return fill_both(target_of<Method>(member).get());
}

Throws<void> resolve_invocable(Thread& thread, const Rooted<>& member, Class* caller, Class* named,
                               const std::string& name, const std::string& descriptor) {
  const ReferenceKind kind = kind_of(member);
  const bool expects_interface =
      kind == ReferenceKind::InvokeInterface || (kind != ReferenceKind::InvokeVirtual && named->is(kInterface));
  Method* method = TRY(resolve_method(thread, caller, named, name, descriptor, expects_interface));
  TRY(check_call_kind(thread, kind, *named, *method));
  const bool is_polymorphic = is_signature_polymorphic(*method);
  if (name == "<clinit>" || (is_polymorphic && method->is(kPublic)))
    return raise(thread, KnownClass::NoSuchMethodError, quote_method(*named, name, descriptor));
  if (kind == ReferenceKind::InvokeSpecial || kind == ReferenceKind::NewInvokeSpecial)
    method = TRY(select_special(thread, nullptr, named, method));
  Method* target = is_polymorphic ? TRY(primitive_adapter(thread, *method, descriptor)) : method;
  set_method(member, method, named, kind == ReferenceKind::InvokeSpecial);
  target_of<Method>(member) = target;
  if (is_polymorphic) flags_of(member) &= ~kVarargs;
  return {};
}

Throws<void> resolve_in(Thread& thread, const Rooted<>& member, Class* caller, Class* named, bool is_speculative) {
  const std::string name = text_of(get_reference(member, KnownField::MemberName_name));
  const std::string descriptor = descriptor_of(get_reference(member, KnownField::MemberName_type));
  if (caller != nullptr && !named->is_primitive() && !can_access_class(caller, named)) {
    return raise(thread, KnownClass::IllegalAccessError, external_name(*named));
  }
  if (named->is_array()) named = known(KnownClass::Object);
  const bool is_field = (flags_of(member) & kIsField) != 0;
  if (named->is_primitive()) {
    return raise(thread, is_field ? KnownClass::NoSuchFieldError : KnownClass::NoSuchMethodError,
                 "{} resolution failed", is_field ? "field" : "method");
  }
  TRY(link_class(thread, named));
  if (is_field) {
    // The library checks access to fields itself.
    Field* field = TRY(resolve_field(thread, nullptr, named, name, descriptor));
    if (caller != nullptr) TRY(constrain_field(thread, caller, *field));
    set_field(member, field, kind_of(member) >= ReferenceKind::PutField);
    return {};
  }
  // Most speculative lookups, those for pregenerated forms, fail: spare them the exception.
  if (is_speculative && named != known(KnownClass::MethodHandle) && lookup_method(named, name, descriptor) == nullptr)
    return Thrown{};
  return resolve_invocable(thread, member, caller, named, name, descriptor);
}

Throws<Object*> resolve_member(Thread& thread, Object* self, Object* caller_mirror, int32_t lookup_mode,
                               bool is_speculative) {
  if (target_of<Method>(self) != nullptr) return self;
  Object* named = get_reference(self, KnownField::MemberName_clazz);
  if (named == nullptr || get_reference(self, KnownField::MemberName_name) == nullptr ||
      get_reference(self, KnownField::MemberName_type) == nullptr) {
    return raise(thread, KnownClass::IllegalArgumentException, "nothing to resolve");
  }
  // A public lookup stands for no class, so it must add no loader constraints; the library checks its access.
  const bool is_public_lookup = lookup_mode != kTrustedLookup && (lookup_mode & kUnconditionalLookup) != 0;
  Class* caller = caller_mirror != nullptr && !is_public_lookup ? class_of_mirror(caller_mirror) : nullptr;
  const Rooted<> member(thread, self);
  if (resolve_in(thread, member, caller, class_of_mirror(named), is_speculative).ok()) return member.get();
  if (!is_speculative) return Thrown{};
  take_exception(thread);
  return nullptr;
}

Throws<Field*> resolved_field(Thread& thread, Object* member) {
  if ((flags_of(member) & kIsField) != 0 && target_of<Field>(member) != nullptr) return target_of<Field>(member).get();
  return raise(thread, KnownClass::InternalError, "mname not resolved");
}

Throws<int64_t> field_offset(Thread& thread, Object* member) { return TRY(resolved_field(thread, member))->offset; }
Throws<Object*> field_base(Thread& thread, Object* member) {
  return mirror_of(TRY(resolved_field(thread, member))->holder);
}

// {index, target}, which only the library's assertions read: the index is negative for a call with no dispatch.
Throws<Object*> member_details(Thread& thread, Object* self) {
  const Rooted<> member(thread, self);
  const bool is_field = (flags_of(member) & kIsField) != 0;
  const bool dispatches =
      kind_of(member) == ReferenceKind::InvokeVirtual || kind_of(member) == ReferenceKind::InvokeInterface;
  const int64_t index = is_field     ? int64_t{target_of<Field>(member)->offset}
                        : dispatches ? int64_t{target_of<Method>(member)->vtable_index}
                                     : -1;
  const Rooted<> boxed(thread, TRY(box(thread, BasicType::Long, index)));
  Array* details = TRY(new_array_of(thread, known(KnownClass::Object), 2));
  set_element(details, 0, boxed);
  set_element(details, 1, is_field ? get_reference(member, KnownField::MemberName_clazz) : member.get());
  return details;
}

void set_call_site_target(Thread& thread, Object* call_site, Object* target) {
  exchange_reference(call_site->field<HeapReference>(offset_of(KnownField::CallSite_target)), target);
  call_site_changed(thread, call_site);
}

// It lists the VM's copies of the constants above, for a debug check; an untouched name ends the list.
int32_t named_constant(Thread& /*thread*/) { return 0; }

Object* no_context(Thread& /*thread*/) { return nullptr; }

constexpr std::string_view kNatives = "java/lang/invoke/MethodHandleNatives";

// getMembers has no caller in the library, and copyOutBootstrapArguments none unless the VM withholds arguments.
constexpr Builtin kBuiltins[] = {
    {kNatives, "registerNatives", {}, builtin<&do_nothing>},
    {kNatives, "init", {}, builtin<&initialize_member>},
    {kNatives, "expand", {}, builtin<&expand_member>},
    {kNatives, "resolve", {}, builtin<&resolve_member>},
    {kNatives, "objectFieldOffset", {}, builtin<&field_offset>},
    {kNatives, "staticFieldOffset", {}, builtin<&field_offset>},
    {kNatives, "staticFieldBase", {}, builtin<&field_base>},
    {kNatives, "getMemberVMInfo", {}, builtin<&member_details>},
    {kNatives, "setCallSiteTargetNormal", {}, builtin<&set_call_site_target>},
    {kNatives, "setCallSiteTargetVolatile", {}, builtin<&set_call_site_target>},
    {kNatives, "getNamedCon", {}, builtin<&named_constant>},
    // A context, with its cleaner and the thread for that, would only hold data of the VM's; and this VM has none.
    {"java/lang/invoke/MethodHandleNatives$CallSiteContext", "make", {}, leaf<&no_context>},
};

}  // namespace

Throws<void> describe_member(Thread& /*thread*/, Object* member_name, Method* method) {
  set_method(member_name, method, method->holder, false);
  return {};
}

void register_method_handle_builtins() { register_builtins(kBuiltins); }

}  // namespace dewar
