// Finding library classes and fields by name, and filling arrays.
#include "jdk/library_objects.h"

#include "base/format.h"
#include "runtime/calls.h"
#include "runtime/classes/linking.h"
#include "runtime/classes/loaders.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/exceptions.h"

namespace dewar {

uint32_t LibraryField::look_up(const Class* klass) {
  for (const Class* holder = klass; holder != nullptr; holder = holder->super) {
    if (const Field* field = holder->find_field(name_)) {
      store_relaxed(offset_, field->offset);
      return field->offset;
    }
  }
  fatal(format("this JDK's {} has no field {}", external_name(*klass), name_));
}

Throws<Class*> library_class(Thread& thread, std::string_view name) {
  Class* klass = TRY(load_class(thread, bootstrap_loader(), name));
  TRY(initialize_class(thread, klass));
  return klass;
}

Throws<Array*> generate_array(Thread& thread, Class* component, size_t length,
                              FunctionRef<Throws<Object*>(size_t)> make) {
  const Rooted<Array> array(thread, TRY(new_array_of(thread, component, static_cast<int32_t>(length))));
  for (size_t index = 0; index < length; ++index) {
    Object* element = TRY(make(index));
    set_element(array, index, element);
  }
  return array.get();
}

Throws<Array*> new_class_array(Thread& thread, std::span<Class* const> classes) {
  return generate_array(thread, known(KnownClass::Class), classes.size(),
                        [&](size_t index) { return mirror_of(classes[index]); });
}

Throws<Object*> new_blank_instance(Thread& thread, Class* klass) {
  if (klass->is_array() || klass->is_primitive() || klass->is(kAbstract) || klass->is(kInterface)) {
    return raise(thread, KnownClass::InstantiationException, external_name(*klass));
  }
  if (klass->shape == Shape::Mirror) return raise(thread, KnownClass::IllegalAccessException, external_name(*klass));
  TRY(initialize_class(thread, klass));
  return new_instance(thread, klass);
}

Throws<Object*> new_direct_buffer(Thread& thread, void* address, int32_t capacity) {
  Class* buffer = TRY(load_class(thread, bootstrap_loader(), "java/nio/DirectByteBuffer"));
  return construct(thread, buffer, "(JI)V", {address_of(address), capacity});
}

}  // namespace dewar
