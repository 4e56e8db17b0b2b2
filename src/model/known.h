// The library classes and members that the VM names. Each is filled in when the bootstrap loader defines its class.
#pragma once

#include <string_view>

#include "model/object.h"

namespace dewar {

struct Method;

enum class KnownClass : uint8_t {
#define CLASS(id, name) id,
#define FIELD(holder, name)
#define INJECTED(holder, name, type)
#define METHOD(holder, name, descriptor)
#include "model/jdk17/library.def"
  Count
};

enum class KnownField : uint8_t {
#define CLASS(id, name)
#define FIELD(holder, name) holder##_##name,
#define INJECTED(holder, name, type) holder##_##name,
#define METHOD(holder, name, descriptor)
#include "model/jdk17/library.def"
  Count
};

enum class KnownMethod : uint8_t {
#define CLASS(id, name)
#define FIELD(holder, name)
#define INJECTED(holder, name, type)
#define METHOD(holder, name, descriptor) holder##_##name,
#include "model/jdk17/library.def"
  Count
};

struct KnownLibrary {
  Class* classes[static_cast<size_t>(KnownClass::Count)];
  uint32_t field_offsets[static_cast<size_t>(KnownField::Count)];
  Method* methods[static_cast<size_t>(KnownMethod::Count)];
};

extern KnownLibrary known_library;

// Null, or 0, until the class is loaded.
inline Class* known(KnownClass id) { return known_library.classes[static_cast<size_t>(id)]; }
inline Method* known(KnownMethod id) { return known_library.methods[static_cast<size_t>(id)]; }
inline uint32_t offset_of(KnownField id) { return known_library.field_offsets[static_cast<size_t>(id)]; }

std::string_view name_of(KnownClass id);

template <typename T>
T& field_of(Object* object, KnownField id) {
  return object->field<T>(offset_of(id));
}

// A mirror is a java.lang.Class instance, then `staticReferenceCount` static references, then the other statics,
// `objectSize` bytes in all.
inline Class* class_of_mirror(Object* mirror) { return field_of<Near<Class>>(mirror, KnownField::Class_record); }

// What a resolved java.lang.invoke.MemberName stands for.
inline Method* method_named_by(Object* member_name) {
  return field_of<Near<Method>>(member_name, KnownField::MemberName_target);
}

}  // namespace dewar
