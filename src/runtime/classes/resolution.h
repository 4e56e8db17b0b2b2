// Symbolic references to direct ones (JVMS 5.4.3), access control (5.4.4) and method selection (5.4.6).
// `from` is the class whose constant pool holds `index`. Results, and linkage errors, are remembered.
#pragma once

#include "model/class.h"
#include "runtime/threads/thread.h"

namespace dewar {

Throws<Class*> resolve_class(Thread& thread, Class* from, uint16_t index);
Throws<Field*> resolve_field(Thread& thread, Class* from, uint16_t index);
// A Method or InterfaceMethod constant. A signature-polymorphic method resolves to its declaration.
Throws<Method*> resolve_method(Thread& thread, Class* from, uint16_t index);

// For the compiler: the result, if it can be had with no loading, no error and no safepoint. Else null.
Class* peek_class(Class* from, uint16_t index);
Field* peek_field(Class* from, uint16_t index);
Method* peek_method(Class* from, uint16_t index);

// The same resolution by name, in class `in`. A null `caller` skips access checks and loader constraints.
Throws<Field*> resolve_field(Thread& thread, Class* caller, Class* in, std::string_view name,
                             std::string_view descriptor);
Throws<Method*> resolve_method(Thread& thread, Class* caller, Class* in, std::string_view name,
                               std::string_view descriptor, bool expects_interface);
// The loader constraint of a field that `caller` uses.
Throws<void> constrain_field(Thread& thread, Class* caller, const Field& field);
// A method must be static exactly if its call is. `kind` is one of the four that stand for call instructions.
Throws<void> check_call_kind(Thread& thread, ReferenceKind kind, const Class& named, const Method& method);
// Only the lookup steps, through superclasses and superinterfaces. Null if there is none.
Field* lookup_field(Class* in, std::string_view name, std::string_view descriptor);
Method* lookup_method(Class* in, std::string_view name, std::string_view descriptor);
bool is_signature_polymorphic(const Method& method);

// Selection for a method that an interface declares. Null if it is an error. No safepoint.
Method* select_interface_method_slowly(Class* receiver, Method* resolved);
// What both invokevirtual and invokeinterface run. Null if that is an error for either. No safepoint.
inline Method* try_select_method(Class* receiver, Method* resolved) {
  if (resolved->vtable_index != Method::kNoVtableIndex) {
    Method* selected = receiver->vtable()[resolved->vtable_index];
    return selected->is(kAbstract) ? nullptr : selected;
  }
  if (!resolved->holder->is(kInterface) || resolved->is(kPrivate)) return resolved;
  const uint32_t answer = load_acquire(receiver->answers)->find(resolved);
  return answer != AnswerCache::kUnknown ? pointer_to<Method>(answer)
                                         : select_interface_method_slowly(receiver, resolved);
}
// What invokevirtual runs: only invokeinterface needs the implementation of an interface's method to be public.
Method* try_select_virtual(Class* receiver, Method* resolved);
// Says why try_select_method gave null: AbstractMethodError, IllegalAccessError or IncompatibleClassChangeError.
Thrown raise_selection_error(Thread& thread, Class* receiver, Method* resolved, bool is_virtual_call = false);
// The same, for the newest Java frame's call, which has reached an abstract method without looking at it.
Thrown raise_abstract_method(Thread& thread, Class* receiver, Method* selected);
// What invokespecial in `from` runs, for a method resolved in class `named`. Null if that is an error. No safepoint.
Method* try_select_special(Class* from, Class* named, Method* resolved);
// With the linking errors that only invokespecial has. `resolved` is not static.
Throws<Method*> select_special(Thread& thread, Class* from, Class* named, Method* resolved);

// A state word is 0 until its reference is resolved. Then it holds a record's (even) address, or an odd failure.
inline bool is_failure(uint32_t state) { return (state & 1) != 0; }
// If the pending exception is a LinkageError and `state` is still 0, notes it there for as long as `from` lives. The
// exception stays pending; if another thread settled `state` first, its outcome is the one that later attempts see.
Thrown remember_failure(Thread& thread, Class* from, uint32_t& state);
// A fresh error of the same class, with the same message and cause. One that had no message gets `subject`, if any.
Thrown raise_remembered_failure(Thread& thread, uint32_t state, std::string_view subject = {});
// Settles `state` unless another thread has; gives the record that won, or raises the failure that did.
Throws<void*> publish_result(Thread& thread, uint32_t& state, const void* record);
// The word of constant `index`, whether or not `from` is linked.
uint32_t& resolution_state(Class* from, uint16_t index);

bool is_same_package(const Class* first, const Class* second);
bool can_access_class(Class* from, Class* target);
// The class itself if its NestHost attribute does not hold up.
Throws<Class*> nest_host_of(Thread& thread, Class* klass);

}  // namespace dewar
