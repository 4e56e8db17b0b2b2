// The fields of bootstrap classes, by name, for rare uses. One that this JDK lacks ends the VM, with its name.
#pragma once

#include "gc/access.h"
#include "runtime/classes/loaders.h"

namespace dewar {

inline Class* loaded_boot_class(std::string_view name) { return find_loaded_class(bootstrap_loader(), name); }

inline uint32_t offset_of(const Class* klass, std::string_view name) {
  const Field* field = klass->find_field(name);
  if (field == nullptr) fatal(std::string(klass->name()) + " has no field " + std::string(name));
  return field->offset;
}

inline Object* get_static(const Class* klass, std::string_view name) {
  return get_reference(mirror_of(klass), offset_of(klass, name));
}

template <typename T>
void set_static(const Class* klass, std::string_view name, std::type_identity_t<T> value) {
  if constexpr (std::is_pointer_v<T>) {
    set_reference(mirror_of(klass), offset_of(klass, name), value);
  } else {
    mirror_of(klass)->field<T>(offset_of(klass, name)) = value;
  }
}

}  // namespace dewar
