// Linking sites: the checks that each instruction adds to resolution (JVMS 6.5, "Linking Exceptions").
#include "interpreter/site.h"

#include "interpreter/units.h"
#include "runtime/classes/constants.h"
#include "runtime/classes/linking.h"
#include "runtime/classes/loaders.h"
#include "runtime/classes/resolution.h"
#include "runtime/classes/versions.h"
#include "runtime/classes/wording.h"
#include "runtime/objects/exceptions.h"
#include "runtime/upcalls.h"

namespace dewar {
namespace {

struct Link {
  const void* record = nullptr;
  uint32_t link = Site::kLinked;
};

bool is_field_access(Op op) { return is_between(op, Op::GetInt, Op::PutStaticShort); }
bool is_static_access(Op op) { return is_between(op, Op::GetStaticInt, Op::PutStaticShort); }
bool is_put(Op op) {
  return is_between(op, Op::PutInt, Op::PutShort) || is_between(op, Op::PutStaticInt, Op::PutStaticShort);
}

// Older class files may write their own final fields anywhere.
bool may_write(const Method& method, const Field& field) {
  constexpr uint16_t kFirstStrictVersion = 53;
  if (!field.is(kFinal)) return true;
  return field.holder->id == method.holder->id && (method.holder->image->major_version < kFirstStrictVersion ||
                                                   method.name() == (field.is(kStatic) ? "<clinit>" : "<init>"));
}

// Each `*_link` gives an empty link if the instruction may not use what it resolved to.
Link field_link(const Method& method, Op op, Field* field) {
  if (field == nullptr || field->is(kStatic) != is_static_access(op) || (is_put(op) && !may_write(method, *field)))
    return {};
  uint32_t link = field->offset | (is_put(op) && field->is(kVolatile) ? Site::kVolatile : 0);
  if (!is_put(op) && field->holder == known(KnownClass::Reference) && field->name() == "referent")
    link |= Site::kReferent;
  return field->is(kStatic) ? Link{field->holder.get(), link} : Link{field, link};
}

Link instance_link(Class* klass) {
  if (klass == nullptr || klass->is(kInterface) || klass->is(kAbstract) || klass->is_array() ||
      klass->shape == Shape::Mirror)
    return {};
  return {klass, klass->instance_size};
}

// To the verifier any class is an instance of an interface, so an interface's `invokespecial` checks its receiver.
Link special_link(const Method& method, const Method* selected) {
  if (selected == nullptr || !method.holder->is(kInterface) || selected->name() == "<init>") return {selected};
  return {selected, Near(original_of(method.holder)).bits()};
}

Link call_link(const Method& method, Op op, Class* named, Method* resolved) {
  if (named == nullptr || resolved == nullptr || resolved->is(kStatic) != (op == Op::InvokeStatic)) return {};
  switch (op) {
    case Op::InvokeSpecial: return special_link(method, try_select_special(method.holder, named, resolved));
    case Op::InvokeInterface:
      return {resolved, named == resolved->holder && !resolved->is(kPrivate) ? Site::kLinked : Near(named).bits()};
    default: return {resolved};
  }
}

Thrown raise_field_error(Thread& thread, const Method& method, Op op, uint16_t index, const Field& field) {
  const Class* named = peek_class(method.holder, method.holder->image->member(index).owner_index);
  const std::string name = format("{}.{}", external_name(*named), field.name());
  const std::string_view kind = is_static_access(op) ? "static" : "non-static";
  if (field.is(kStatic) != is_static_access(op)) {
    return raise(thread, KnownClass::IncompatibleClassChangeError, "Expected {} field {}", kind, name);
  }
  if (field.holder->id != method.holder->id) {
    return raise(thread, KnownClass::IllegalAccessError,
                 "Update to {} final field {} attempted from a different class ({}) than the field's declaring class",
                 kind, name, external_name(*method.holder));
  }
  return raise(thread, KnownClass::IllegalAccessError,
               "Update to {} final field {} attempted from a different method ({}) than the initializer method {} ",
               kind, name, method.name(), field.is(kStatic) ? "<clinit>" : "<init>");
}

ReferenceKind kind_of_call(Op op) {
  switch (op) {
    case Op::InvokeStatic: return ReferenceKind::InvokeStatic;
    case Op::InvokeSpecial: return ReferenceKind::InvokeSpecial;
    case Op::InvokeVirtual: return ReferenceKind::InvokeVirtual;
    default: return ReferenceKind::InvokeInterface;
  }
}

Throws<Link> resolve_call(Thread& thread, const Method& method, Op op, uint16_t index) {
  Class* from = method.holder;
  const MemberConstant constant = from->image->member(index);
  Class* named = TRY(resolve_class(thread, from, constant.owner_index));
  // These two take either kind of constant, so the fault is the constant's and not the class's.
  if ((op == Op::InvokeStatic || op == Op::InvokeSpecial) &&
      named->is(kInterface) != (from->image->tag(index) == ConstantTag::InterfaceMethod)) {
    return raise(thread, KnownClass::IncompatibleClassChangeError, "Method {} must be {}Methodref constant",
                 quote_method(*named, constant.name, constant.descriptor), named->is(kInterface) ? "Interface" : "");
  }
  Method* resolved = TRY(resolve_method(thread, from, index));
  const Link link = call_link(method, op, named, resolved);
  if (link.record != nullptr) return link;
  TRY(check_call_kind(thread, kind_of_call(op), *named, *resolved));
  return special_link(method, TRY(select_special(thread, from, named, resolved)));
}

Throws<Link> resolve(Thread& thread, Method& method, const Instruction& instruction, Site& site) {
  const Op op = instruction.op();
  Class* from = method.holder;
  const uint16_t index = site.constant_index;
  if (is_field_access(op)) {
    Field* field = TRY(resolve_field(thread, from, index));
    const Link link = field_link(method, op, field);
    if (link.record == nullptr) return raise_field_error(thread, method, op, index, *field);
    return link;
  }
  if (is_between(op, Op::InvokeStatic, Op::InvokeInterface)) return resolve_call(thread, method, op, index);
  if (is_between(op, Op::LoadConstant, Op::LoadConstantDouble)) return Link{TRY(resolve_constant(thread, from, index))};
  if (op == Op::InvokeLinked) {
    if (from->image->tag(index) != ConstantTag::InvokeDynamic)
      return Link{TRY(link_polymorphic_call(thread, from, index))};
    return Link{TRY(link_dynamic_call(thread, from, index, site.cache))};
  }
  if (index == 0) return Link{primitive_array_class(site.primitive_type())};
  Class* klass = TRY(resolve_class(thread, from, index));
  if (op == Op::NewArray) return Link{TRY(array_class_of(thread, klass))};
  if (op != Op::New) return Link{klass};
  const Link link = instance_link(klass);
  if (link.record != nullptr) return link;
  return raise(thread, klass->shape == Shape::Mirror ? KnownClass::IllegalAccessError : KnownClass::InstantiationError,
               external_name(*klass));
}

Link peek(const Method& method, Op op, const Site& site) {
  Class* from = method.holder;
  const uint16_t index = site.constant_index;
  if (is_field_access(op)) return field_link(method, op, peek_field(from, index));
  if (is_between(op, Op::InvokeStatic, Op::InvokeInterface)) {
    return call_link(method, op, peek_class(from, from->image->member(index).owner_index), peek_method(from, index));
  }
  if (is_between(op, Op::LoadConstant, Op::LoadConstantDouble)) return {peek_constant(from, index)};
  if (op == Op::InvokeLinked) {
    return {from->image->tag(index) != ConstantTag::InvokeDynamic ? peek_polymorphic_call(from, index) : nullptr};
  }
  if (is_between(op, Op::InvokeBasic, Op::LinkToInterface)) return {};
  if (index == 0) return {primitive_array_class(site.primitive_type())};
  Class* klass = peek_class(from, index);
  if (op == Op::New) return instance_link(klass);
  return {op == Op::NewArray && klass != nullptr ? load_acquire(klass->array_class).get() : klass};
}

Site linked_copy(const Site& site, const Link& link) {
  Site copy = site;
  copy.record = static_cast<uint32_t>(address_of(link.record));
  copy.link = link.record != nullptr ? link.link : 0;
  return copy;
}

}  // namespace

Class* class_to_initialize(Op op, const Site& site) {
  if (op == Op::InvokeStatic) return site.as<Method>()->holder;
  return op == Op::New || is_static_access(op) ? site.as<Class>() : nullptr;
}

void for_each_site(Method& method, FunctionRef<void(uint32_t pc, Site&)> visit) {
  for (uint32_t pc = 0; pc < method.code->unit_count;) {
    const Instruction instruction(method, pc);
    if (instruction.has_site()) visit(pc, method.sites.get()[instruction.site()]);
    pc = instruction.next_pc();
  }
}

Throws<Site> link_site(Thread& thread, Method& method, uint32_t pc) {
  const Instruction instruction(method, pc);
  Site& site = method.sites.get()[instruction.site()];
  if (load_acquire(site.link) != 0) return site;
  const Link link = TRY(resolve(thread, method, instruction, site));
  const Site linked = linked_copy(site, link);
  Class* needed = class_to_initialize(instruction.op(), linked);
  if (needed != nullptr) TRY(initialize_class(thread, needed));
  store_relaxed(site.record, linked.record);
  if (needed == nullptr || needed->is_initialized()) store_release(site.link, linked.link);
  return linked;
}

Site peek_site(Method& method, uint32_t pc) {
  const Instruction instruction(method, pc);
  const Site& site = method.sites.get()[instruction.site()];
  return load_acquire(site.link) != 0 ? site : linked_copy(site, peek(method, instruction.op(), site));
}

void forget_dead_receivers(Method& method, FunctionRef<bool(ClassId)> is_dead) {
  if (method.code == nullptr) return;
  for (Site& site : std::span(method.sites.get(), method.code->site_count)) {
    if (site.cached_answer != 0 && is_dead(site.cache)) site.cache = site.cached_answer = 0;
    if (site.second_class != 0 && is_dead(site.second_class)) site.second_class = 0;
  }
}

}  // namespace dewar
