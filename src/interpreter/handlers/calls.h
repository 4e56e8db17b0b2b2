// Calls and returns. A caller copies the arguments into the next frame and jumps; nothing recurses in C++.
#pragma once

#include "base/options.h"
#include "gc/access.h"
#include "interpreter/handlers/dispatch.h"
#include "runtime/classes/constants.h"
#include "runtime/classes/resolution.h"
#include "runtime/classes/versions.h"
#include "runtime/natives.h"
#include "runtime/threads/reserved_stack.h"

namespace dewar::handlers {

// `frame` is the caller. Its saved pc is the end of the call, whose last unit names the result register.
#define RETURN_TO_FRAME(result) \
  pc = frame->pc;               \
  sites = frame->sites;         \
  write(frame, pc[-1], result); \
  DISPATCH()

// Compiled code may deoptimise into frames above this one, so this one must be under the limit; the reserve beyond
// the limit holds them. The test also fails while a poll is requested.
inline bool may_enter_compiled_code(Thread& thread, const InterpreterFrame* frame) {
  return address_of(frame) < load_relaxed(thread.interpreter_limit);
}

// In these three, `frame` is the callee's: it has its method, its caller and its arguments, but is not yet pushed.

HANDLER(enter_compiled) {
  InterpreterFrame* callee = frame;
  frame = callee->caller();
  thread.top_frame = frame;
  const Slot result = call_compiled(thread, callee->method, callee->registers());
  thread.compiled_anchor = 0;
  if (thread.pending_exception != nullptr) [[unlikely]]
    GO_TO(unwind);
  RETURN_TO_FRAME(result);
}

// Returns the frame that an exception is to be thrown in, or null.
[[gnu::noinline]] inline InterpreterFrame* prepare_frame(Thread& thread, InterpreterFrame* frame) {
  Method& method = *frame->method;
  thread.top_frame = frame->caller();
  const RegisterCode* code = method.is(kAbstract) ? nullptr : translate(method);
  if (code == nullptr) {
    static_cast<void>(method.is(kAbstract) ? raise_abstract_method(thread, read<Object*>(frame, 0)->klass(), &method)
                                           : raise(thread, KnownClass::LinkageError,
                                                   "Method {} needs too many registers or copies of its subroutines",
                                                   qualified_name(method)));
    return frame->caller();
  }
  const uintptr_t end = address_of(frame) + code->frame_bytes;
  if (end > thread.true_interpreter_limit && !may_use_reserved_frames(thread, end)) {
    static_cast<void>(raise_stack_overflow(thread));
    return frame->caller();
  }
  frame->sites = method.sites;
  save(thread, frame, code->units());
  if (thread.poll_requested() && !thread.poll_and_deliver().ok()) return frame;
  if (load_relaxed(method.countdown) == 0 && load_relaxed(method.compiled) == nullptr) {
    method_needs_attention(thread, method, !exchange(method.has_run, true));
    if (thread.pending_exception != nullptr) return frame;
  }
  return nullptr;
}

HANDLER(enter);

HANDLER(enter_slowly) {
  if (frame->method->has(kReplaced)) [[unlikely]] {
    frame->method = successor_of(*frame->method);
    GO_TO(enter);
  }
  const Method* method = frame->method;
  if (load_acquire(method->compiled) != nullptr && may_enter_compiled_code(thread, frame)) GO_TO(enter_compiled);
  if (InterpreterFrame* thrower = prepare_frame(thread, frame)) {
    frame = thrower;
    GO_TO(unwind);
  }
  if (load_acquire(method->compiled) != nullptr && may_enter_compiled_code(thread, frame)) GO_TO(enter_compiled);
  pc = method->code->units();
  sites = method->sites;
  DISPATCH();
}

// A countdown that is not zero was set after the method was translated; the acquire pairs with that store.
#define ENTER(callee)                                                                              \
  frame->method = (callee);                                                                        \
  const int32_t countdown = load_acquire((callee)->countdown);                                     \
  if (countdown == 0) GO_TO(enter_slowly);                                                         \
  const RegisterCode* code = (callee)->code;                                                       \
  if (address_of(frame) + code->frame_bytes > load_relaxed(thread.interpreter_limit)) [[unlikely]] \
    GO_TO(enter_slowly);                                                                           \
  if (countdown > 0) store_relaxed((callee)->countdown, countdown - 1);                            \
  frame->sites = (callee)->sites;                                                                  \
  sites = frame->sites;                                                                            \
  pc = code->units();                                                                              \
  DISPATCH()

HANDLER(enter) {
  Method* method = frame->method;
  ENTER(method);
}

// Always copies the padded minimum, since a branch on the count would cost more than the spare moves.
[[gnu::always_inline]] inline InterpreterFrame* pass_arguments(InterpreterFrame* frame, const Unit* pc) {
  const uint32_t distance = pc[CallLayout::kFrameSlots] * sizeof(Slot);
  auto* callee = pointer_to<InterpreterFrame>(address_of(frame) + distance);
  const Unit* sources = pc + CallLayout::kArguments;
  const size_t count = pc[CallLayout::kCount];
  for (size_t index = 0; index < CallLayout::kPaddedArguments; ++index)
    callee->registers()[index] = frame->registers()[sources[index]];
  const Unit* end = sources + CallLayout::kPaddedArguments + 1;
#pragma clang loop unroll(disable) vectorize(disable)
  for (size_t index = CallLayout::kPaddedArguments; index < count; ++index, ++end)
    callee->registers()[index] = frame->registers()[sources[index]];
  frame->pc = end;
  callee->caller_distance = distance;
  callee->is_replaced = 0;
  return callee;
}

#define INVOKE(callee)               \
  frame = pass_arguments(frame, pc); \
  ENTER(callee)

inline Object* receiver_of(InterpreterFrame* frame, const Unit* pc) {
  return read<Object*>(frame, pc[CallLayout::kArguments]);
}

template <bool Links = false>
HANDLER(invoke_static) {
  WITH_SITE(pc[CallLayout::kSite], invoke_static<true>);
  auto* method = site.as<Method>();
  INVOKE(method);
}

[[gnu::cold, gnu::noinline]] inline void raise_foreign_receiver(Thread& thread, const Class& receiver,
                                                                const Class& caller) {
  static_cast<void>(raise(thread, KnownClass::IllegalAccessError,
                          "Receiver class {} must be the current class or a subtype of interface {}",
                          external_name(receiver), external_name(caller)));
}

// The site is unlinked, or an interface's.
HANDLER(invoke_special_slowly) {
  const Site site = linked_part(sites[pc[CallLayout::kSite]]);
  if (site.link == 0) GO_TO(link_and_retry);
  const Object* receiver = receiver_of(frame, pc);
  if (receiver == nullptr) GO_TO(throw_null_pointer);
  if (site.link != Site::kLinked && !receiver->klass()->is_subtype_of(pointer_to<Class>(site.link))) [[unlikely]] {
    save(thread, frame, pc);
    raise_foreign_receiver(thread, *receiver->klass(), *pointer_to<Class>(site.link));
    GO_TO(unwind);
  }
  auto* method = site.as<Method>();
  INVOKE(method);
}

HANDLER(invoke_special) {
  const Site site = linked_part(sites[pc[CallLayout::kSite]]);
  if (site.link != Site::kLinked) [[unlikely]]
    GO_TO(invoke_special_slowly);
  if (receiver_of(frame, pc) == nullptr) [[unlikely]]
    GO_TO(throw_null_pointer);
  auto* method = site.as<Method>();
  INVOKE(method);
}

// Null, with an exception raised, if the receiver has no method to run. `named` is a Site::link.
inline Method* select(Thread& thread, InterpreterFrame* frame, const Unit* pc, Method* resolved, uint32_t named) {
  Class* receiver = receiver_of(frame, pc)->klass();
  if (named != Site::kLinked && !receiver->is_subtype_of(pointer_to<Class>(named))) [[unlikely]] {
    save(thread, frame, pc);
    static_cast<void>(raise(thread, KnownClass::IncompatibleClassChangeError,
                            "Class {} does not implement the requested interface {}", external_name(*receiver),
                            external_name(*pointer_to<Class>(named))));
    return nullptr;
  }
  Method* selected = try_select_method(receiver, resolved);
  if (selected == nullptr) [[unlikely]] {
    const auto op = static_cast<Op>(*pc);
    const bool is_virtual_call = op == Op::InvokeVirtual || op == Op::LinkToVirtual;
    if (is_virtual_call) selected = try_select_virtual(receiver, resolved);
    if (selected != nullptr) return selected;
    save(thread, frame, pc);
    static_cast<void>(raise_selection_error(thread, receiver, resolved, is_virtual_call));
  }
  return selected;
}

HANDLER(invoke_uncached) {
  Site& site = sites[pc[CallLayout::kSite]];
  if (load_acquire(site.link) == 0) [[unlikely]]
    GO_TO(link_and_retry);
  Method* method = select(thread, frame, pc, site.as<Method>(), site.link);
  if (method == nullptr) [[unlikely]]
    GO_TO(unwind);
  note_miss(site, receiver_of(frame, pc)->class_id(), Near(method).bits());
  INVOKE(method);
}

HANDLER(invoke_selected) {
  const Object* receiver = receiver_of(frame, pc);
  if (receiver == nullptr) [[unlikely]]
    GO_TO(link_and_throw_null_pointer);
  const uint64_t cache = load_relaxed(cache_of(sites[pc[CallLayout::kSite]]));
  if (static_cast<ClassId>(cache) != receiver->class_id()) GO_TO(invoke_uncached);
  auto* method = pointer_to<Method>(cache >> 32);
  INVOKE(method);
}

HANDLER(invoke_linked) {
  const Site site = linked_part(sites[pc[CallLayout::kSite]]);
  if (site.link == 0) [[unlikely]]
    GO_TO(link_and_retry);
  const LinkedCall& call = *site.as<LinkedCall>();
  if (call.has_receiver && receiver_of(frame, pc) == nullptr) [[unlikely]]
    GO_TO(throw_null_pointer);
  frame = pass_arguments(frame, pc);
  if (call.appendix != nullptr) write(frame, pc[CallLayout::kCount], call.appendix->object);
  Method* method = call.adapter;
  ENTER(method);
}

HANDLER(invoke_basic) {
  Object* handle = receiver_of(frame, pc);
  if (handle == nullptr) [[unlikely]]
    GO_TO(throw_null_pointer);
  Method* method = method_named_by(
      get_reference(get_reference(handle, KnownField::MethodHandle_form), KnownField::LambdaForm_vmentry));
  INVOKE(method);
}

// The MemberName is copied along with the arguments, into a register that the callee takes as unset.
template <Op Which>
HANDLER(link_to) {
  Method* method = method_named_by(read<Object*>(frame, pc[CallLayout::kArguments + pc[CallLayout::kCount] - 1]));
  if (Which != Op::LinkToStatic && receiver_of(frame, pc) == nullptr) [[unlikely]]
    GO_TO(throw_null_pointer);
  if (Which == Op::LinkToVirtual || Which == Op::LinkToInterface) {
    method = select(thread, frame, pc, method, Site::kLinked);
    if (method == nullptr) [[unlikely]]
      GO_TO(unwind);
  }
  INVOKE(method);
}

HANDLER(call_native_body) {
  save(thread, frame, pc);
  const Slot result = call_native(thread, *frame->method, frame->registers());
  if (thread.pending_exception != nullptr) [[unlikely]]
    GO_TO(unwind);
  pc += CallLayout::length(pc[CallLayout::kCount]);
  write(frame, pc[-1], result);
  DISPATCH();
}

HANDLER(return_value) {
  const Slot result = frame->registers()[pc[1]];
  frame = frame->caller();
  RETURN_TO_FRAME(result);
}

HANDLER(return_void) {
  frame = frame->caller();
  pc = frame->pc;
  sites = frame->sites;
  DISPATCH();
}

inline constexpr Function kInvokeStatic = invoke_static<>;
inline constexpr Function kInvokeSpecial = invoke_special;
inline constexpr Function kInvokeVirtual = invoke_selected;
inline constexpr Function kInvokeInterface = invoke_selected;
inline constexpr Function kInvokeLinked = invoke_linked;
inline constexpr Function kInvokeBasic = invoke_basic;
inline constexpr Function kLinkToStatic = link_to<Op::LinkToStatic>;
inline constexpr Function kLinkToSpecial = link_to<Op::LinkToSpecial>;
inline constexpr Function kLinkToVirtual = link_to<Op::LinkToVirtual>;
inline constexpr Function kLinkToInterface = link_to<Op::LinkToInterface>;
inline constexpr Function kCallNative = call_native_body;
inline constexpr Function kReturnInt = return_value;
inline constexpr Function kReturnLong = return_value;
inline constexpr Function kReturnFloat = return_value;
inline constexpr Function kReturnDouble = return_value;
inline constexpr Function kReturnReference = return_value;
inline constexpr Function kReturnVoid = return_void;
inline constexpr Function kExit = leave;

}  // namespace dewar::handlers
