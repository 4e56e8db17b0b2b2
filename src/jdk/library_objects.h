// Building the library's objects field by field, for classes that only one corner of the VM needs to know.
#pragma once

#include <span>

#include "gc/access.h"
#include "model/class.h"
#include "runtime/threads/thread.h"

namespace dewar {

// An instance field of one bootstrap class, found by name at its first use.
class LibraryField {
 public:
  explicit constexpr LibraryField(std::string_view name) : name_(name) {}

  template <typename T>
  T& in(Object* object) {
    return object->field<T>(offset_in(object));
  }
  Object* get(Object* object) { return get_reference(object, offset_in(object)); }
  void set(Object* object, Object* value) { set_reference(object, offset_in(object), value); }
  // Takes the root, not its object, so that making `value` may move the object.
  Throws<void> try_set(const Rooted<>& object, Throws<Object*> value) {
    set(object, TRY(value));
    return {};
  }

 private:
  uint32_t offset_in(const Object* object) {
    const uint32_t offset = load_relaxed(offset_);
    return offset != 0 ? offset : look_up(object->klass());
  }
  uint32_t look_up(const Class* klass);

  std::string_view name_;
  uint32_t offset_ = 0;
};

// A bootstrap class, loaded and initialised.
Throws<Class*> library_class(Thread& thread, std::string_view name);

// An array whose elements `make` gives, in order.
Throws<Array*> generate_array(Thread& thread, Class* component, size_t length,
                              FunctionRef<Throws<Object*>(size_t)> make);
// Something else keeps the classes alive meanwhile.
Throws<Array*> new_class_array(Thread& thread, std::span<Class* const> classes);

// An instance on which no constructor has run, if the class may have one. Initialises the class.
Throws<Object*> new_blank_instance(Thread& thread, Class* klass);

Throws<Object*> new_direct_buffer(Thread& thread, void* address, int32_t capacity);
inline constinit LibraryField buffer_address("address"), buffer_capacity("capacity");  // Of java.nio.Buffer.

}  // namespace dewar
