// Which method a call runs (JVMS 5.4.6, and invokespecial in 6.5).
#include "classfile/bytecodes.h"
#include "runtime/classes/member_lookup.h"
#include "runtime/classes/resolution.h"
#include "runtime/classes/versions.h"
#include "runtime/classes/wording.h"
#include "runtime/frames.h"
#include "runtime/objects/exceptions.h"

namespace dewar {
namespace {

std::string_view abstract_prefix(const Method& method) { return method.is(kAbstract) ? "abstract " : ""; }

Thrown raise_conflict(Thread& thread, const InterfaceMethods& found) {
  return raise(thread, KnownClass::IncompatibleClassChangeError, "Conflicting default methods: {}.{} {}.{}",
               found.first_default->holder->name(), found.first_default->name(), found.second_default->holder->name(),
               found.second_default->name());
}

// Where invokespecial starts to look. Every class counts as having ACC_SUPER.
Class* special_start(Class* from, Class* named) {
  const bool is_super_call = from != nullptr && original_of(from) != named && !named->is(kInterface) &&
                             !from->skips_checks && from->is_subtype_of(named);
  return is_super_call ? from->super.get() : named;
}

// Even if it is abstract.
Method* find_special(const Class& start, Method& resolved) {
  if (resolved.holder == &start) return &resolved;
  const MemberKey key(resolved);
  Method* method = start.is(kInterface) ? public_object_method(key) : inherited_method(&start, key, 0);
  return method != nullptr ? method : maximally_specific_methods(start, key).sole_default();
}

bool is_constructor(const Method& method) { return method.name() == "<init>"; }

}  // namespace

Method* select_interface_method_slowly(Class* receiver, Method* resolved) {
  if (!receiver->is_subtype_of(resolved->holder)) return nullptr;
  Method* selected = find_implementation(*receiver, *resolved);
  if (selected == nullptr || selected->is(kAbstract) || !selected->is(kPublic)) return nullptr;
  remember_answer(*receiver, resolved, address_of(selected));
  return selected;
}

Method* try_select_virtual(Class* receiver, Method* resolved) {
  Method* selected = try_select_method(receiver, resolved);
  if (selected != nullptr || !resolved->holder->is(kInterface) || !receiver->is_subtype_of(resolved->holder))
    return selected;
  selected = find_implementation(*receiver, *resolved);
  return selected != nullptr && !selected->is(kAbstract) ? selected : nullptr;
}

Thrown raise_selection_error(Thread& thread, Class* receiver, Method* resolved, bool is_virtual_call) {
  const Class& holder = *resolved->holder;
  if (!receiver->is_subtype_of(&holder)) {
    return raise(thread, KnownClass::IncompatibleClassChangeError,
                 "Class {} does not implement the requested interface {}", external_name(*receiver),
                 external_name(holder));
  }
  const Method* selected = holder.is(kInterface) ? find_implementation(*receiver, *resolved)
                                                 : receiver->vtable()[resolved->vtable_index].get();
  if (selected == nullptr) {
    const InterfaceMethods found = maximally_specific_methods(*receiver, MemberKey(*resolved));
    if (found.second_default != nullptr) return raise_conflict(thread, found);
  } else if (holder.is(kInterface) && !is_virtual_call && !selected->is(kPublic)) {
    return raise(thread, KnownClass::IllegalAccessError, quote_method(*receiver, *selected));
  }
  std::string message = format(
      "Receiver class {} does not define or inherit an implementation of the resolved method '{}{}' of {} {}.",
      external_name(*receiver), abstract_prefix(*resolved),
      source_signature({}, resolved->name(), resolved->descriptor()), describe_kind(holder), external_name(holder));
  if (selected != nullptr && selected != resolved)
    message += format(" Selected method is '{}{}'.", abstract_prefix(*selected), source_signature(*selected));
  return raise(thread, KnownClass::AbstractMethodError, message);
}

Thrown raise_abstract_method(Thread& thread, Class* receiver, Method* selected) {
  Method* resolved = nullptr;
  walk_java_frames(thread, [&](const JavaFrame& frame) {
    if (frame.method->is(kNative)) return false;
    Class* caller = frame.method->holder;
    const uint8_t* instruction = &caller->image->code(frame.method->image()).bytecode[frame.bytecode_index];
    if (static_cast<Bytecode>(*instruction) == Bytecode::Invokevirtual)
      resolved = peek_method(caller, read_u16(instruction + 1));
    return false;
  });
  const bool is_that_call =
      resolved != nullptr && resolved->name() == selected->name() && receiver->is_subtype_of(resolved->holder);
  return raise_selection_error(thread, receiver, is_that_call ? resolved : selected, true);
}

Method* try_select_special(Class* from, Class* named, Method* resolved) {
  if (resolved->is(kStatic)) return nullptr;
  if (is_constructor(*resolved)) return resolved->holder == named ? resolved : nullptr;
  Method* selected = find_special(*special_start(from, named), *resolved);
  return selected != nullptr && !selected->is(kAbstract) ? selected : nullptr;
}

Throws<Method*> select_special(Thread& thread, Class* from, Class* named, Method* resolved) {
  if (Method* selected = try_select_special(from, named, resolved)) return selected;
  if (is_constructor(*resolved)) {
    return raise(thread, KnownClass::NoSuchMethodError, "{}: method '{}' not found", external_name(*named),
                 source_signature({}, resolved->name(), resolved->descriptor()));
  }
  const Class& start = *special_start(from, named);
  if (find_special(start, *resolved) == nullptr) {
    const InterfaceMethods found = maximally_specific_methods(start, MemberKey(*resolved));
    if (found.second_default != nullptr) return raise_conflict(thread, found);
  }
  return raise(thread, KnownClass::AbstractMethodError, quote_method(*resolved->holder, *resolved));
}

}  // namespace dewar
