// Loadable constants and the call sites that java.lang.invoke links. The library does the work, through up-calls.
#include "runtime/classes/constants.h"

#include "gc/access.h"
#include "gc/roots.h"
#include "runtime/call_sites/direct_links.h"
#include "runtime/calls.h"
#include "runtime/classes/access.h"
#include "runtime/classes/linking.h"
#include "runtime/classes/loaders.h"
#include "runtime/classes/owners.h"
#include "runtime/classes/resolution.h"
#include "runtime/classes/resolve_once.h"
#include "runtime/classes/timeline.h"
#include "runtime/classes/wording.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/strings.h"

namespace dewar {
namespace {

template <typename Record>
Record* peek(Class* from, uint16_t index) {
  return settled_record<Record>(load_acquire(resolution_state(from, index)));
}

// A MethodType for a method descriptor; a Class for a field's.
Throws<Object*> type_object(Thread& thread, Class* from, std::string_view descriptor) {
  if (descriptor[0] == '(') return method_type_of(thread, from, descriptor);
  return mirror_of(TRY(accessible_type(thread, from, descriptor)));
}

Throws<Object*> method_handle_constant(Thread& thread, Class* from, uint16_t index) {
  const uint8_t* bytes = from->image->constant(index);
  const uint16_t member_index = read_u16(bytes + 1);
  const MemberConstant member = from->image->member(member_index);
  Class* owner = TRY(resolve_class(thread, from, member.owner_index));
  if (const ConstantTag tag = from->image->tag(member_index);
      tag != ConstantTag::Field && (tag == ConstantTag::InterfaceMethod) != owner->is(kInterface)) {
    return raise(thread, KnownClass::IncompatibleClassChangeError,
                 "Inconsistent constant pool data in classfile for class {}. Method '{}' at index {} is CONSTANT_{} "
                 "and should be CONSTANT_{}",
                 owner->name(), source_signature({}, member.name, member.descriptor), index,
                 owner->is(kInterface) ? "MethodRef" : "InterfaceMethodRef",
                 owner->is(kInterface) ? "InterfaceMethodRef" : "MethodRef");
  }
  // JVMS 5.4.3.5: the member comes before its type. The library checks access to a field itself.
  if (from->image->tag(member_index) == ConstantTag::Field) {
    const Field* field = TRY(resolve_field(thread, nullptr, owner, member.name, member.descriptor));
    TRY(constrain_field(thread, from, *field));
  } else {
    const Method* method = TRY(resolve_method(thread, from, member_index));
    TRY(check_call_kind(thread, static_cast<ReferenceKind>(bytes[0]), *owner, *method));
  }
  TRY(require(thread, KnownClass::MethodHandleNatives));
  const Rooted<> type(thread, TRY(type_object(thread, from, member.descriptor)));
  Object* name = TRY(intern(thread, member.name));
  return TRY(call(thread, known(KnownMethod::MethodHandleNatives_linkMethodHandleConstant),
                  {mirror_of(from), bytes[0], mirror_of(owner), name, type.get()}))
      .as<Object*>();
}

Throws<Object*> bootstrap_argument(Thread& thread, Class* from, uint16_t index) {
  const uint8_t* bytes = from->image->constant(index);
  switch (from->image->tag(index)) {
    case ConstantTag::Integer: return box(thread, BasicType::Int, read_u32(bytes));
    case ConstantTag::Float: return box(thread, BasicType::Float, read_u32(bytes));
    case ConstantTag::Long: return box(thread, BasicType::Long, read_u64(bytes));
    case ConstantTag::Double: return box(thread, BasicType::Double, read_u64(bytes));
    default: return TRY(resolve_constant(thread, from, index))->object;
  }
}

// The library takes null for no arguments and the argument itself for one, which spares it some adapters.
Throws<Object*> bootstrap_arguments(Thread& thread, Class* from, const BootstrapMethod& bootstrap) {
  if (bootstrap.argument_count == 0) return nullptr;
  const Rooted<Array> arguments(thread, TRY(new_array_of(thread, known(KnownClass::Object), bootstrap.argument_count)));
  for (size_t position = 0; position < bootstrap.argument_count; ++position) {
    Object* argument = TRY(bootstrap_argument(thread, from, bootstrap.argument(position)));
    if (bootstrap.argument_count == 1 && argument != nullptr && !argument->klass()->is_array()) return argument;
    set_element(arguments, position, argument);
  }
  return arguments.get();
}

// JVMS 5.4.3.6. `appendix` is null for a constant.
Throws<Object*> run_bootstrap(Thread& thread, Class* from, uint16_t index, const Rooted<Array>* appendix) {
  const MemberConstant member = from->image->member(index);
  const BootstrapMethod bootstrap = from->image->bootstrap_method(member.owner_index);
  const Root* handle = TRY(resolve_constant(thread, from, bootstrap.handle_index));
  const Rooted<> type(thread, TRY(type_object(thread, from, member.descriptor)));
  const Rooted<> arguments(thread, TRY(bootstrap_arguments(thread, from, bootstrap)));
  Object* name = TRY(intern(thread, member.name));
  const Slot slots[] = {mirror_of(from),
                        index,
                        handle->object,
                        name,
                        type.get(),
                        arguments.get(),
                        appendix != nullptr ? appendix->get() : nullptr};
  Method* linker = known(appendix != nullptr ? KnownMethod::MethodHandleNatives_linkCallSite
                                             : KnownMethod::MethodHandleNatives_linkDynamicConstant);
  return TRY(call_method(thread, linker, {slots, linker->argument_count})).as<Object*>();
}

// The library wraps what a bootstrap method throws. This is for what went wrong on the way to it.
template <typename T>
Throws<T> failing_with_error(Thread& thread, Throws<T> outcome) {
  if (outcome.ok() || is_pending(thread, KnownClass::Error)) return outcome;
  const std::string message = describe_throwable(thread.pending_exception);
  return raise_with_cause(thread, KnownClass::BootstrapMethodError, message, take_exception(thread));
}

Throws<Object*> compute_constant(Thread& thread, Class* from, uint16_t index) {
  // Dynamic constants can refer to each other without end, and with no Java frame in between.
  if (address_of(__builtin_frame_address(0)) < thread.true_native_limit) return raise_stack_overflow(thread);
  switch (from->image->tag(index)) {
    case ConstantTag::String: return intern(thread, from->image->indirect_text(index));
    case ConstantTag::MethodType: return method_type_of(thread, from, from->image->indirect_text(index));
    case ConstantTag::MethodHandle: return method_handle_constant(thread, from, index);
    default: return failing_with_error(thread, run_bootstrap(thread, from, index, nullptr));
  }
}

// `link` gives the adapter, and leaves any appendix in the array.
Throws<LinkedCall*> link_call(Thread& thread, Class* from, bool has_receiver,
                              FunctionRef<Throws<Method*>(const Rooted<Array>&)> link) {
  const Rooted<Array> appendix(thread, TRY(new_array_of(thread, known(KnownClass::Object), 1)));
  Method* adapter = TRY(link(appendix));
  const Rooted<> mirror(thread, mirror_of(adapter->holder));
  TRY(initialize_class(thread, adapter->holder));
  keep_alive(from, adapter->holder);
  auto* linked = from->owner->arena.make<LinkedCall>();
  linked->adapter = adapter;
  linked->linked_at = next_moment();
  linked->has_receiver = has_receiver;
  if (Object* value = get_element(appendix, 0)) linked->appendix = add_root(*from->owner, value);
  return linked;
}

// A polymorphic call shares its constant with resolve_method, so its link is kept in the word of the constant's
// NameAndType, which nothing else resolves. MethodHandle and VarHandle have no such method name in common.
uint16_t polymorphic_state_index(const Class* from, uint16_t index) {
  return read_u16(from->image->constant(index) + 2);
}

}  // namespace

Throws<Class*> accessible_type(Thread& thread, Class* accessor, std::string_view descriptor) {
  Class* type = TRY(load_type(thread, accessor->loader, descriptor));
  TRY(check_class_access(thread, accessor, type));
  return type;
}

Throws<Object*> method_type_of(Thread& thread, Class* accessor, std::string_view descriptor) {
  TRY(require(thread, KnownClass::MethodHandleNatives));
  const auto count = static_cast<int32_t>(Parameters(descriptor).size());
  const Rooted<Array> parameters(thread, TRY(new_array_of(thread, known(KnownClass::Class), count)));
  size_t position = 0;
  for (const std::string_view parameter : Parameters(descriptor)) {
    const Class* type = TRY(accessible_type(thread, accessor, parameter));
    set_element(parameters, position++, mirror_of(type));
  }
  const Class* result = TRY(accessible_type(thread, accessor, result_descriptor(descriptor)));
  return TRY(call(thread, known(KnownMethod::MethodHandleNatives_findMethodHandleType),
                  {mirror_of(result), parameters.get()}))
      .as<Object*>();
}

Throws<Root*> resolve_constant(Thread& thread, Class* from, uint16_t index) {
  if (from->image->tag(index) == ConstantTag::Class) return &TRY(resolve_class(thread, from, index))->mirror;
  return resolve_once<Root>(thread, from, resolution_state(from, index), [&]() -> Throws<Root*> {
    return add_root(*from->owner, TRY(compute_constant(thread, from, index)));
  });
}

Root* peek_constant(Class* from, uint16_t index) {
  if (from->image->tag(index) != ConstantTag::Class) return peek<Root>(from, index);
  Class* klass = peek_class(from, index);
  return klass != nullptr ? &klass->mirror : nullptr;
}

Throws<LinkedCall*> link_dynamic_call(Thread& thread, Class* from, uint16_t index, uint32_t& state) {
  const auto link = [&](const Rooted<Array>& appendix) -> Throws<Method*> {
    const DirectLink direct = TRY(link_directly(thread, from, index));
    if (direct.adapter == nullptr) return method_named_by(TRY(run_bootstrap(thread, from, index, &appendix)));
    set_element(appendix, 0, direct.appendix);
    return direct.adapter;
  };
  return resolve_once<LinkedCall>(thread, from, state,
                                  [&] { return failing_with_error(thread, link_call(thread, from, false, link)); });
}

Throws<LinkedCall*> link_polymorphic_call(Thread& thread, Class* from, uint16_t index) {
  const Method* declared = TRY(resolve_method(thread, from, index));
  const MemberConstant member = from->image->member(index);
  if (!is_signature_polymorphic(*declared)) {
    return raise(thread, KnownClass::NoSuchMethodError,
                 quote_method(*declared->holder, member.name, member.descriptor));
  }
  return resolve_once<LinkedCall>(thread, from, resolution_state(from, polymorphic_state_index(from, index)), [&] {
    return link_call(thread, from, true, [&](const Rooted<Array>& appendix) -> Throws<Method*> {
      const Rooted<> type(thread, TRY(method_type_of(thread, from, member.descriptor)));
      Object* name = TRY(intern(thread, member.name));
      return method_named_by(TRY(call(thread, known(KnownMethod::MethodHandleNatives_linkMethod),
                                      {mirror_of(from), static_cast<int32_t>(ReferenceKind::InvokeVirtual),
                                       mirror_of(declared->holder), name, type.get(), appendix.get()}))
                                 .as<Object*>());
    });
  });
}

LinkedCall* peek_polymorphic_call(Class* from, uint16_t index) {
  return peek_method(from, index) != nullptr ? peek<LinkedCall>(from, polymorphic_state_index(from, index)) : nullptr;
}

}  // namespace dewar
