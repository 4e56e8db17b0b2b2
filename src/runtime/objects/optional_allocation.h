// Allocation that the caller can do without: a full heap gives null, and is not reported as an OutOfMemoryError.
#pragma once

#include "model/class.h"
#include "runtime/threads/thread.h"

namespace dewar {

inline Object* try_new_object(Thread& thread, const Class* klass, size_t bytes) {
  Object* object = thread.try_allocate(bytes);
  if (object == nullptr) object = heap::allocate_slowly(thread, bytes);
  if (object != nullptr) object->status = klass->fresh_status();
  return object;
}

inline Array* try_new_array(Thread& thread, const Class* array_class, size_t length) {
  Array* array = as_array(try_new_object(thread, array_class, Array::size_for(length, array_class->element_shift)));
  if (array != nullptr) array->length = static_cast<int32_t>(length);
  return array;
}

}  // namespace dewar
