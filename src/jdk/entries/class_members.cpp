// A class's declared fields, methods, constructors and record components, and the details that are fetched on demand.
// All are listed in declaration order. HotSpot does so for fields; its order of methods and constructors depends on
// which other names the process has seen, so no program can count on it.
#include <vector>

#include "jdk/entry.h"
#include "jdk/library_objects.h"
#include "jdk/reflection.h"
#include "runtime/classes/linking.h"
#include "runtime/classes/loaders.h"
#include "runtime/classes/versions.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/strings.h"

namespace dewar {
namespace {

struct {
  LibraryField holder{"clazz"};
  LibraryField name{"name"};
  LibraryField type{"type"};
  LibraryField accessor{"accessor"};
  LibraryField signature{"signature"};
  LibraryField annotations{"annotations"};
  LibraryField type_annotations{"typeAnnotations"};
} constinit component_fields;

struct {
  LibraryField name{"name"};
  LibraryField modifiers{"modifiers"};
  LibraryField executable{"executable"};
  LibraryField index{"index"};
} constinit parameter_fields;

Throws<Object*> reflect(Thread& thread, Field* field) { return reflect_field(thread, field); }
Throws<Object*> reflect(Thread& thread, Method* method) { return reflect_method(thread, method); }

template <typename Record, typename Filter>
jobject declared_members(JNIEnv* env, jclass mirror, NearSpan<Record> Class::* members, KnownClass type,
                         bool public_only, const Filter& is_wanted) {
  return in_vm(env, [&](Thread& thread) -> Throws<Array*> {
    Class* klass = class_of(mirror);
    if (klass->image != nullptr) TRY(link_class(thread, klass));
    std::vector<Record*> chosen;
    chosen.reserve((klass->*members).size());
    for (Record& member : klass->*members) {
      if ((!public_only || member.is(kPublic)) && is_wanted(member)) chosen.push_back(&member);
    }
    Class* element_class = TRY(require(thread, type));
    return generate_array(thread, element_class, chosen.size(),
                          [&](size_t index) { return reflect(thread, chosen[index]); });
  });
}

// JVMS 4.7.30: a name, a descriptor and a table of attributes.
const uint8_t* skip_record_component(const uint8_t* component) {
  const uint8_t* at = component + 6;
  for (uint16_t remaining = read_u16(component + 4); remaining != 0; --remaining) at += 6 + size_t{read_u32(at + 2)};
  return at;
}

Throws<Object*> reflect_record_component(Thread& thread, Class* component_class, Class* version, const uint8_t* entry) {
  Class* record = original_of(version);
  const ClassImage& image = *version->image;
  const std::string_view name = image.text(read_u16(entry));
  const std::string_view descriptor = image.text(read_u16(entry + 2));
  const Attributes attributes{version, static_cast<AttributeTable>(entry + 4 - image.file().data())};

  const Class* type = TRY(load_type(thread, record->loader, descriptor));
  const Rooted<> component(thread, TRY(new_instance(thread, component_class)));
  auto& fields = component_fields;
  fields.holder.set(component, mirror_of(record));
  fields.type.set(component, mirror_of(type));
  TRY(fields.name.try_set(component, intern(thread, name)));
  if (Method* accessor = record->find_method(name, format("(){}", descriptor))) {
    TRY(fields.accessor.try_set(component, reflect_method(thread, accessor)));
  }
  TRY(fields.signature.try_set(component, generic_signature(thread, attributes)));
  TRY(fields.annotations.try_set(component, annotation_bytes(thread, attributes, kAnnotationsAttribute)));
  TRY(fields.type_annotations.try_set(component, annotation_bytes(thread, attributes, kTypeAnnotationsAttribute)));
  return component.get();
}

}  // namespace

JVM_EXPORT jobject JVM_GetClassDeclaredFields(JNIEnv* env, jclass mirror, jboolean public_only) {
  return declared_members(env, mirror, &Class::fields, KnownClass::ReflectField, public_only != 0,
                          [](const Field& /*field*/) { return true; });
}

JVM_EXPORT jobject JVM_GetClassDeclaredMethods(JNIEnv* env, jclass mirror, jboolean public_only) {
  return declared_members(env, mirror, &Class::methods, KnownClass::ReflectMethod, public_only != 0,
                          [](const Method& method) { return !method.name().starts_with('<'); });
}

JVM_EXPORT jobject JVM_GetClassDeclaredConstructors(JNIEnv* env, jclass mirror, jboolean public_only) {
  return declared_members(env, mirror, &Class::methods, KnownClass::ReflectConstructor, public_only != 0,
                          [](const Method& method) { return method.name() == "<init>"; });
}

JVM_EXPORT jobject JVM_GetRecordComponents(JNIEnv* env, jclass mirror) {
  return in_vm(env, [&](Thread& thread) -> Throws<Array*> {
    Class* record = class_of(mirror);
    Class* version = latest_version_of(record);
    const std::optional<Bytes> body = class_attribute(*version, "Record");
    if (!body) return nullptr;
    TRY(link_class(thread, record));
    Class* component_class = TRY(library_class(thread, "java/lang/reflect/RecordComponent"));
    const uint8_t* next = body->data() + 2;
    return generate_array(thread, component_class, read_u16(body->data()), [&](size_t /*index*/) {
      return reflect_record_component(thread, component_class, version,
                                      std::exchange(next, skip_record_component(next)));
    });
  });
}

// JVMS 4.7.24. The names are checked only here: the library turns a bad one into MalformedParametersException.
JVM_EXPORT jobject JVM_GetMethodParameters(JNIEnv* env, jobject executable) {
  return in_vm(env, [&](Thread& thread) -> Throws<Array*> {
    const Attributes attributes = attributes_of(*method_of_reflected(object_of(executable)));
    const ClassImage& image = *attributes.version->image;
    const std::optional<Bytes> body = attributes.find("MethodParameters");
    if (!body) return nullptr;
    Class* parameter_class = TRY(library_class(thread, "java/lang/reflect/Parameter"));
    return generate_array(thread, parameter_class, body->front(), [&](size_t index) -> Throws<Object*> {
      const uint8_t* entry = body->data() + 1 + (4 * index);
      const Rooted<> parameter(thread, TRY(new_instance(thread, parameter_class)));
      if (const uint16_t name = read_u16(entry); name != 0) {
        TRY(check_constant(thread, image, name, {ConstantTag::Utf8}));
        TRY(parameter_fields.name.try_set(parameter, new_string(thread, image.text(name))));
      }
      parameter_fields.modifiers.in<int32_t>(parameter) = read_u16(entry + 2);
      parameter_fields.index.in<int32_t>(parameter) = static_cast<int32_t>(index);
      parameter_fields.executable.set(parameter, object_of(executable));
      return parameter.get();
    });
  });
}

JVM_EXPORT jobject JVM_GetFieldTypeAnnotations(JNIEnv* env, jobject reflected) {
  return in_vm(env, [&](Thread& thread) {
    const Field& field = *field_of_reflected(object_of(reflected));
    return annotation_bytes(thread, attributes_of(field), kTypeAnnotationsAttribute);
  });
}

JVM_EXPORT jobject JVM_GetMethodTypeAnnotations(JNIEnv* env, jobject executable) {
  return in_vm(env, [&](Thread& thread) {
    const Method& method = *method_of_reflected(object_of(executable));
    return annotation_bytes(thread, attributes_of(method), kTypeAnnotationsAttribute);
  });
}

}  // namespace dewar
