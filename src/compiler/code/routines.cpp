// The routines, and the words through which code calls them. A throw is left in Thread::pending_exception.
#include "compiler/code/routines.h"

#include <bit>
#include <cstring>

#include "compiler/backend/registers.h"
#include "compiler/code/code_heap.h"
#include "compiler/code/compiled_code.h"
#include "compiler/code/deoptimize.h"
#include "compiler/policy.h"
#include "compiler/profile.h"
#include "gc/access.h"
#include "interpreter/transitions.h"
#include "model/java_arithmetic.h"
#include "runtime/classes/constants.h"
#include "runtime/classes/resolution.h"
#include "runtime/handles.h"
#include "runtime/natives.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/array_copy.h"
#include "runtime/objects/exceptions.h"
#include "runtime/races/accesses.h"
#include "runtime/races/probing.h"
#include "runtime/threads/monitor_table.h"
#include "runtime/threads/monitors.h"

namespace dewar::compiler {
namespace {

// A record comes as an Int, whose upper half means nothing.
Class* as_class(uint32_t record) { return pointer_to<Class>(record); }

Thrown raise_null_pointer(Thread& thread) { return raise(thread, KnownClass::NullPointerException); }
Thrown raise_cast(Thread& thread, Object* object, uint32_t to) {
  return raise_class_cast(thread, object->klass(), as_class(to));
}
Thrown raise_store(Thread& thread, Object* value) { return raise_array_store(thread, value->klass()); }
Thrown raise_divide_by_zero(Thread& thread) { return raise(thread, KnownClass::ArithmeticException, "/ by zero"); }
Thrown raise_selection(Thread& thread, Object* receiver, uint32_t key) {
  return raise_selection_error(thread, receiver->klass(), pointer_to<Method>(key & ~kAnyAccessKey),
                               (key & kAnyAccessKey) != 0);
}

Object* make_multi_array(Thread& thread, uint32_t array_class, Array* lengths) {
  int32_t copied[UINT8_MAX];
  const std::span<int32_t> used(copied, lengths->length);
  std::memcpy(copied, lengths->elements<int32_t>(), used.size_bytes());
  return new_multi_array(thread, as_class(array_class), used).value_or(nullptr);
}

Object* resolve_string(Thread& thread, uint32_t from, int32_t index) {
  const Root* root = resolve_constant(thread, as_class(from), index).value_or(nullptr);
  return root != nullptr ? root->object : nullptr;
}

Object* clone(Thread& thread, Object* original) { return clone_object(thread, original).value_or(nullptr); }
Throws<void> add_finalizer(Thread& thread, Object* object) { return register_finalizer(thread, object); }

Slot call_binding(Thread& thread, Slot* arguments, Method& method) { return call_native(thread, method, arguments); }

template <typename T>
Slot remainder_of(Thread& /*thread*/, Slot left, Slot right) {
  return java::remainder(left.as<T>(), right.as<T>());
}

// Unlike the other routines, it takes no Thread.
void copy_elements(Array* to, size_t to_offset, Array* from, size_t from_offset, size_t bytes) {
  move_bytes(to->elements<char>() + to_offset, from->elements<char>() + from_offset, bytes);
}

// 0 if System.arraycopy would throw. It is then run afresh, and copies again whatever was copied here.
int32_t copy_array_or_decline(Thread& /*thread*/, Object* from, int32_t from_index, Object* to, int32_t to_index,
                              int32_t count) {
  return try_copy_array(from, from_index, to, to_index, count) == CopyFault::None ? 1 : 0;
}

Method* try_select(Thread& /*thread*/, uint32_t receiver, uint32_t key) {
  if ((key & kAnyAccessKey) == 0) return try_select_method(as_class(receiver), pointer_to<Method>(key));
  Method* selected = try_select_virtual(as_class(receiver), pointer_to<Method>(key & ~kAnyAccessKey));
  if (selected != nullptr) remember_answer(*as_class(receiver), pointer_to<void>(key), address_of(selected));
  return selected;
}

// See remove_card_marks.cpp.
Object* with_cards_marked(Object* object) {
  const size_t size = object != nullptr ? size_of(object) : 0;
  if (size == 0 || size > kMostPremarkedBytes) return object;
  static_assert(kMostPremarkedBytes <= size_t{1} << kBarrier.card_shift);
  store_relaxed(card_of(object), kBarrier.dirty);
  store_relaxed(card_of(&object->field<char>(size - 1)), kBarrier.dirty);
  return object;
}

Object* make_instance(Thread& thread, uint32_t klass) {
  return with_cards_marked(new_instance(thread, as_class(klass)).value_or(nullptr));
}
Object* make_array_object(Thread& thread, uint32_t klass, int32_t length) {
  return with_cards_marked(new_array(thread, as_class(klass), length).value_or(nullptr));
}

// Not 0 if the frame must go to the interpreter, which delivers Thread.stop.
int32_t poll(Thread& thread) {
  thread.poll();
  return thread.has_undelivered_exception() ? 1 : 0;
}

int32_t heat(Thread& thread) {
  return note_heat(thread, *code_at(*pointer_to<uintptr_t>(thread.compiled_anchor))) ? 1 : 0;
}

void count_class_of(Thread& /*thread*/, Tally* tallies, const Object* object) { count_class(tallies, object); }

uintptr_t exit_monitor_or_fail(Thread& thread, Object* object) { return exit_monitor_slowly(thread, object) ? 1 : 0; }

int32_t search_supertypes(Thread& /*thread*/, uint32_t klass, uint32_t other) {
  return as_class(klass)->is_subtype_of(as_class(other)) ? 1 : 0;
}

// The return address lies between the registers that the stub pushed and the rest.
Slot interpret_with_stack_arguments(Thread& thread, Method* method, const Slot* pushed) {
  constexpr size_t kInRegisters = std::size(kArgumentRegisters);
  Slot arguments[UINT8_MAX];
  for (size_t index = 0; index < method->argument_count; ++index) {
    arguments[index] = pushed[index < kInRegisters ? index : index + 1];
  }
  return interpret_for_compiled(thread, method, arguments);
}

// The first cache line is the stress counter's.
uintptr_t fill_word(size_t index, uintptr_t function) {
  const uintptr_t word = kWordRegion.start + 64 + (index * sizeof(uintptr_t));
  CHECK(kWordRegion.contains(word));
  if (function != 0) store_relaxed(*pointer_to<uintptr_t>(word), function);
  return word;
}

}  // namespace

std::string_view name_of(Routine routine) {
  static constexpr std::string_view kNames[] = {
#define ROUTINE(name, function) #name,
#include "compiler/code/routines.def"
#undef ROUTINE
  };
  return kNames[static_cast<size_t>(routine)];
}

void initialize_routines() {
#define ROUTINE(name, function) fill_word(static_cast<size_t>(Routine::name), reinterpret_cast<uintptr_t>(&(function)));
#include "compiler/code/routines.def"
#undef ROUTINE
}

uintptr_t word_of(Routine routine) { return fill_word(static_cast<size_t>(routine), 0); }

uintptr_t word_of_builtin(uint32_t native_index) {
  return fill_word(static_cast<size_t>(Routine::Count) + native_index,
                   reinterpret_cast<uintptr_t>(native_bindings[native_index].leaf));
}

}  // namespace dewar::compiler
