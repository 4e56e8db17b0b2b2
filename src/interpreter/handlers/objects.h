// Allocation, object constants, type checks and locks.
#pragma once

#include "interpreter/handlers/dispatch.h"
#include "runtime/objects/allocation.h"
#include "runtime/threads/monitors.h"

namespace dewar::handlers {

template <bool IsBoxed>
HANDLER(load_constant) {
  const Site site = linked_part(sites[pc[2]]);
  if (site.link == 0) [[unlikely]]
    GO_TO(link_and_retry);
  Object* object = site.as<Root>()->object;
  write(frame, pc[1], IsBoxed ? unbox(object) : Slot(object));
  NEXT(3);
}

HANDLER(own_mirror) {
  write(frame, pc[1], frame->method->holder->mirror.object);
  NEXT(2);
}

HANDLER(new_object_slowly) {
  const Site site = link_here(thread, frame, pc);
  Object* object = site.link != 0 ? new_instance(thread, site.as<Class>()).value_or(nullptr) : nullptr;
  if (object == nullptr) GO_TO(unwind);
  write(frame, pc[1], object);
  NEXT(3);
}

HANDLER(new_object) {
  const Site site = linked_part(sites[pc[2]]);
  Object* object = site.link != 0 ? thread.try_allocate(site.link) : nullptr;
  if (object == nullptr) [[unlikely]]
    GO_TO(new_object_slowly);
  object->status = site.as<Class>()->fresh_status();
  write(frame, pc[1], object);
  NEXT(3);
}

HANDLER(new_array_slowly) {
  const Site site = link_here(thread, frame, pc);
  Array* array =
      site.link != 0 ? new_array(thread, site.as<Class>(), read<int32_t>(frame, pc[2])).value_or(nullptr) : nullptr;
  if (array == nullptr) GO_TO(unwind);
  write(frame, pc[1], array);
  NEXT(4);
}

// A negative length reads as one that no buffer could hold.
HANDLER(new_flat_array) {
  const Site site = linked_part(sites[pc[3]]);
  if (site.link == 0) [[unlikely]]
    GO_TO(new_array_slowly);
  const Class* klass = site.as<Class>();
  const auto length = read<uint32_t>(frame, pc[2]);
  Array* array = as_array(thread.try_allocate(Array::size_for(length, klass->element_shift)));
  if (array == nullptr) [[unlikely]]
    GO_TO(new_array_slowly);
  array->status = klass->fresh_status();
  array->length = static_cast<int32_t>(length);
  write(frame, pc[1], array);
  NEXT(4);
}

[[gnu::noinline]] inline Array* allocate_nested(Thread& thread, InterpreterFrame* frame, const Unit* pc) {
  const Site site = link_here(thread, frame, pc);
  if (site.link == 0) return nullptr;
  int32_t lengths[UINT8_MAX];
  const size_t count = pc[CallLayout::kCount];
  for (size_t index = 0; index < count; ++index)
    lengths[index] = read<int32_t>(frame, pc[CallLayout::kArguments + index]);
  return new_multi_array(thread, site.as<Class>(), {lengths, count}).value_or(nullptr);
}

HANDLER(new_nested_array) {
  Array* array = allocate_nested(thread, frame, pc);
  if (array == nullptr) GO_TO(unwind);
  pc += CallLayout::length(pc[CallLayout::kCount]);
  write(frame, pc[-1], array);
  DISPATCH();
}

HANDLER(register_finalizer_slowly) {
  save(thread, frame, pc);
  if (!register_finalizer(thread, read<Object*>(frame, pc[1])).ok()) GO_TO(unwind);
  NEXT(2);
}

HANDLER(finish_construction) {
  if (read<Object*>(frame, pc[1])->klass()->has_finalizer) [[unlikely]]
    GO_TO(register_finalizer_slowly);
  NEXT(2);
}

inline bool test_type(Site& site, const Object* object) {
  const bool passes = object->klass()->is_subtype_of(site.as<Class>());
  note_miss(site, object->class_id(), passes ? AnswerCache::kYes : AnswerCache::kNo);
  return passes;
}

HANDLER(check_cast_slowly) {
  const Object* object = read<Object*>(frame, pc[1]);
  Site& site = sites[pc[2]];
  if (load_acquire(site.link) == 0) [[unlikely]]
    GO_TO(link_and_retry);
  if (!test_type(site, object)) [[unlikely]] {
    save(thread, frame, pc);
    static_cast<void>(raise_class_cast(thread, object->klass(), site.as<Class>()));
    GO_TO(unwind);
  }
  NEXT(3);
}

// Null passes without resolving the class, here and in instance_of.
HANDLER(check_cast) {
  const Object* object = read<Object*>(frame, pc[1]);
  if (object != nullptr &&
      load_relaxed(cache_of(sites[pc[2]])) != ((uint64_t{AnswerCache::kYes} << 32) | object->class_id())) {
    GO_TO(check_cast_slowly);
  }
  NEXT(3);
}

HANDLER(instance_of_slowly) {
  Site& site = sites[pc[3]];
  if (load_acquire(site.link) == 0) [[unlikely]]
    GO_TO(link_and_retry);
  write(frame, pc[1], test_type(site, read<Object*>(frame, pc[2])));
  NEXT(4);
}

HANDLER(instance_of) {
  const Object* object = read<Object*>(frame, pc[2]);
  const uint64_t cache = load_relaxed(cache_of(sites[pc[3]]));
  if (object != nullptr && static_cast<ClassId>(cache) != object->class_id()) GO_TO(instance_of_slowly);
  write(frame, pc[1], object != nullptr && cache >> 32 == AnswerCache::kYes);
  NEXT(4);
}

HANDLER(monitor_enter) {
  auto* object = read<Object*>(frame, pc[1]);
  if (object == nullptr) [[unlikely]]
    GO_TO(throw_null_pointer);
  save(thread, frame, pc);
  enter_monitor(thread, object);
  NEXT(2);
}

HANDLER(monitor_exit) {
  auto* object = read<Object*>(frame, pc[1]);
  if (object == nullptr) [[unlikely]]
    GO_TO(throw_null_pointer);
  if (!exit_monitor(thread, object)) [[unlikely]]
    GO_TO(throw_new<KnownClass::IllegalMonitorStateException>);
  NEXT(2);
}

inline constexpr Function kLoadConstant = load_constant<false>;
inline constexpr Function kLoadConstantInt = load_constant<true>;
inline constexpr Function kLoadConstantLong = load_constant<true>;
inline constexpr Function kLoadConstantFloat = load_constant<true>;
inline constexpr Function kLoadConstantDouble = load_constant<true>;
inline constexpr Function kOwnMirror = own_mirror;
inline constexpr Function kNew = new_object;
inline constexpr Function kNewArray = new_flat_array;
inline constexpr Function kNewMultiArray = new_nested_array;
inline constexpr Function kRegisterFinalizer = finish_construction;
inline constexpr Function kCheckCast = check_cast;
inline constexpr Function kInstanceOf = instance_of;
inline constexpr Function kMonitorEnter = monitor_enter;
inline constexpr Function kMonitorExit = monitor_exit;

}  // namespace dewar::handlers
