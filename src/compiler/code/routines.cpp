// The routines, and the words through which code calls them. A throw is left in Thread::pending_exception.
#include "compiler/code/routines.h"

#include <array>
#include <bit>
#include <cstring>

#include "compiler/code/code_heap.h"
#include "compiler/code/compiled_code.h"
#include "compiler/code/deoptimize.h"
#include "compiler/policy.h"
#include "compiler/profile.h"
#include "compiler/x64/registers.h"
#include "gc/access.h"
#include "interpreter/transitions.h"
#include "model/java_arithmetic.h"
#include "runtime/classes/constants.h"
#include "runtime/classes/resolution.h"
#include "runtime/handles.h"
#include "runtime/natives.h"
#include "runtime/objects/allocation.h"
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

// A short copy is two moves that may overlap each other; both read before either writes.
template <size_t Size>
void copy_ends(char* to, const char* from, size_t bytes) {
  std::array<char, Size> ends[2];
  std::memcpy(&ends[0], from, Size);
  std::memcpy(&ends[1], from + bytes - Size, Size);
  std::memcpy(to, &ends[0], Size);
  std::memcpy(to + bytes - Size, &ends[1], Size);
}

// Unlike the other routines, it takes no Thread.
void copy_elements(Array* to_array, size_t to_offset, Array* from_array, size_t from_offset, size_t bytes) {
  char* to = to_array->elements<char>() + to_offset;
  const char* from = from_array->elements<char>() + from_offset;
  if (bytes > 32) return static_cast<void>(std::memmove(to, from, bytes));
  if (bytes >= 16) return copy_ends<16>(to, from, bytes);
  if (bytes >= 8) return copy_ends<8>(to, from, bytes);
  if (bytes >= 4) return copy_ends<4>(to, from, bytes);
  if (bytes >= 2) return copy_ends<2>(to, from, bytes);
  if (bytes == 1) *to = *from;
}

bool copy_checking_each(Array* from, int32_t from_index, Array* to, int32_t to_index, int32_t count) {
  const Class* component = to->klass()->component;
  for (int32_t done = 0; done < count; ++done) {
    Object* element = get_element(from, from_index + done);
    if (element != nullptr && !is_instance(element, component)) return false;
    set_element(to, to_index + done, element);
  }
  return true;
}

// 0 if System.arraycopy would throw. It is then run afresh, and copies again whatever was copied here.
int32_t try_copy_array(Thread& /*thread*/, Array* from, int32_t from_index, Array* to, int32_t to_index,
                       int32_t count) {
  if (from == nullptr || to == nullptr) return 0;
  Class* source = from->klass();
  const Class* target = to->klass();
  if (!source->is_array() || target->shape != source->shape || (from_index | to_index | count) < 0 ||
      count > from->length - from_index || count > to->length - to_index) {
    return 0;
  }
  if (source->shape == Shape::PrimitiveArray) {
    if (source != target) return 0;
    const int shift = source->element_shift;
    copy_elements(to, int64_t{to_index} << shift, from, int64_t{from_index} << shift, int64_t{count} << shift);
    return 1;
  }
  if (source != target && !source->is_subtype_of(target)) {
    return copy_checking_each(from, from_index, to, to_index, count) ? 1 : 0;
  }
  copy_references(to->elements<HeapReference>() + to_index, from->elements<HeapReference>() + from_index, count);
  return 1;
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
