// New objects. Each raises OutOfMemoryError when the heap is full.
#pragma once

#include <span>

#include "model/class.h"
#include "model/slot.h"
#include "runtime/threads/thread.h"

namespace dewar {

// Zeroed memory whose header the caller writes before its next safepoint.
Throws<Object*> allocate_bytes_slowly(Thread& thread, size_t bytes);
inline Throws<Object*> allocate_bytes(Thread& thread, size_t bytes) {
  if (Object* object = thread.try_allocate(bytes)) [[likely]]
    return object;
  return allocate_bytes_slowly(thread, bytes);
}

// Neither initialises the class nor checks that it is concrete. Object's constructor registers a finaliser.
inline Throws<Object*> new_instance(Thread& thread, Class* klass) {
  Object* object = TRY(allocate_bytes(thread, klass->instance_size));
  object->status = klass->fresh_status();
  return object;
}

// These also raise NegativeArraySizeException.
Throws<Array*> new_array(Thread& thread, Class* array_class, int32_t length);
Throws<Array*> new_array(Thread& thread, BasicType primitive, int32_t length);
Throws<Array*> new_array_of(Thread& thread, Class* component, int32_t length);
Throws<Array*> new_multi_array(Thread& thread, Class* array_class, std::span<const int32_t> lengths);
Throws<Array*> new_byte_array(Thread& thread, Bytes contents);

// Object.clone(), with its CloneNotSupportedException.
Throws<Object*> clone_object(Thread& thread, Object* original);
Throws<void> register_finalizer(Thread& thread, Object* object);

// System.arraycopy(), with all its checks. It reaches a safepoint only to throw.
Throws<void> copy_array(Thread& thread, Object* from, int32_t from_index, Object* to, int32_t to_index, int32_t count);

// A fresh wrapper, such as java.lang.Integer; a reference is returned as it is, and Void gives null.
Throws<Object*> box(Thread& thread, BasicType type, Slot value);
Class* wrapper_class(BasicType primitive);
BasicType boxed_type(const Object* object);  // Reference if it is no wrapper.
Slot unbox(Object* wrapper);

}  // namespace dewar
