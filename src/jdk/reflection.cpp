// Making java.lang.reflect.Method, Constructor and Field objects. A member's slot is its index in its class.
#include "jdk/reflection.h"

#include <algorithm>

#include "jdk/library_objects.h"
#include "runtime/classes/loaders.h"
#include "runtime/classes/resolution.h"
#include "runtime/classes/versions.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/strings.h"

namespace dewar {
namespace {

// Field, Method and Constructor each declare their own copy of the fields that they have in common.
struct MemberLayout {
  KnownClass klass;
  KnownField holder;
  KnownField slot;
  LibraryField modifiers{"modifiers"};
  LibraryField signature{"signature"};
  LibraryField annotations{"annotations"};
  LibraryField name{"name"};  // Interned, because the library compares names by identity. Not in a Constructor.
  // Not in a Field.
  LibraryField parameter_types{"parameterTypes"};
  LibraryField exception_types{"exceptionTypes"};
  LibraryField parameter_annotations{"parameterAnnotations"};
};

constinit MemberLayout field_layout{KnownClass::ReflectField, KnownField::ReflectField_clazz,
                                    KnownField::ReflectField_slot};
constinit MemberLayout method_layout{KnownClass::ReflectMethod, KnownField::ReflectMethod_clazz,
                                     KnownField::ReflectMethod_slot};
constinit MemberLayout constructor_layout{KnownClass::ReflectConstructor, KnownField::ReflectConstructor_clazz,
                                          KnownField::ReflectConstructor_slot};
constinit LibraryField field_type{"type"};
constinit LibraryField field_trusted_final{"trustedFinal"};
constinit LibraryField method_return_type{"returnType"};
constinit LibraryField method_annotation_default{"annotationDefault"};

MemberLayout& layout_of_executable(const Object* executable) {
  return executable->klass() == known(KnownClass::ReflectMethod) ? method_layout : constructor_layout;
}

Class* holder_of(Object* member, const MemberLayout& layout) {
  return class_of_mirror(get_reference(member, layout.holder));
}

Throws<Object*> new_member(Thread& thread, MemberLayout& layout, Class* holder, uint32_t slot, int32_t modifiers,
                           Attributes attributes) {
  const Rooted<> mirror(thread, mirror_of(holder));
  Class* klass = TRY(require(thread, layout.klass));
  const Rooted<> member(thread, TRY(new_instance(thread, klass)));
  set_reference(member, layout.holder, mirror);
  field_of<uint32_t>(member, layout.slot) = slot;
  layout.modifiers.in<int32_t>(member) = modifiers;
  TRY(layout.signature.try_set(member, generic_signature(thread, attributes)));
  TRY(layout.annotations.try_set(member, annotation_bytes(thread, attributes, kAnnotationsAttribute)));
  return member.get();
}

Throws<Object*> load_mirror(Thread& thread, const Class& from, std::string_view descriptor) {
  return mirror_of(TRY(load_type(thread, from.loader, descriptor)));
}

Throws<Array*> parameter_types(Thread& thread, const Method& method) {
  Parameters parameters(method.descriptor());
  const size_t count = method.argument_count - (method.is(kStatic) ? 0 : 1);
  return generate_array(thread, known(KnownClass::Class), count, [&](size_t /*index*/) {
    const std::string_view descriptor = *parameters;
    ++parameters;
    return load_mirror(thread, *method.holder, descriptor);
  });
}

Throws<Array*> exception_types(Thread& thread, Attributes attributes) {
  const IndexList thrown(attributes.find("Exceptions"));
  return generate_array(thread, known(KnownClass::Class), thrown.size(), [&](size_t index) -> Throws<Object*> {
    return mirror_of(TRY(resolve_class(thread, attributes.version, thrown[index])));
  });
}

}  // namespace

Throws<Object*> reflect_method(Thread& thread, Method* method) {
  const bool is_constructor = method->name().starts_with('<');
  MemberLayout& layout = is_constructor ? constructor_layout : method_layout;
  Class* holder = method->holder;
  const Attributes attributes = attributes_of(*method);
  const Rooted<> member(
      thread, TRY(new_member(thread, layout, holder, method->index(), method->access & kMethodModifiers, attributes)));
  TRY(layout.parameter_types.try_set(member, parameter_types(thread, *method)));
  if (!is_constructor) {
    TRY(method_return_type.try_set(member, load_mirror(thread, *holder, result_descriptor(method->descriptor()))));
    TRY(layout.name.try_set(member, intern(thread, method->name())));
    TRY(method_annotation_default.try_set(member, annotation_bytes(thread, attributes, kAnnotationDefaultAttribute)));
  }
  TRY(layout.exception_types.try_set(member, exception_types(thread, attributes)));
  TRY(layout.parameter_annotations.try_set(member,
                                           annotation_bytes(thread, attributes, kParameterAnnotationsAttribute)));
  return member.get();
}

Throws<Object*> reflect_field(Thread& thread, Field* field) {
  Class* holder = field->holder;
  const Rooted<> member(thread, TRY(new_member(thread, field_layout, holder, field->index(),
                                               field->access & kFieldModifiers, attributes_of(*field))));
  TRY(field_layout.name.try_set(member, intern(thread, field->name())));
  TRY(field_type.try_set(member, load_mirror(thread, *holder, field->descriptor())));
  field_trusted_final.in<bool>(member) = is_trusted_final(*field);
  return member.get();
}

Method* method_of_reflected(Object* executable) {
  const MemberLayout& layout = layout_of_executable(executable);
  return &holder_of(executable, layout)->methods[field_of<uint32_t>(executable, layout.slot)];
}

Field* field_of_reflected(Object* field) {
  return &holder_of(field, field_layout)->fields[field_of<uint32_t>(field, field_layout.slot)];
}

Array* parameter_types_of_reflected(Object* executable) {
  return as_array(layout_of_executable(executable).parameter_types.get(executable));
}

bool is_record(const Class& klass) {
  return klass.is(kFinal) && klass.super != nullptr && klass.super.get() == known(KnownClass::Record) &&
         class_attribute(klass, "Record").has_value();
}

Object* protection_domain_of(const Class& klass) {
  return klass.image != nullptr ? get_reference(mirror_of(&klass), KnownField::Class_protectionDomain) : nullptr;
}

std::optional<Bytes> class_attribute(const Class& klass, std::string_view name) {
  if (klass.image == nullptr) return std::nullopt;
  return klass.image->attribute(klass.image->attributes, name);
}

Attributes attributes_of(Class* klass) {
  Class* version = latest_version_of(klass);
  return {version, version->image->attributes};
}

Attributes attributes_of(const Method& method) {
  Class* version = latest_version_of(method.holder);
  return {version, version->image->methods()[method.index()].attributes};
}

Attributes attributes_of(const Field& field) {
  Class* version = latest_version_of(field.holder);
  return {version, version->image->fields()[field.index()].attributes};
}

Throws<Object*> annotation_bytes(Thread& thread, Attributes attributes, std::string_view name) {
  const std::optional<Bytes> body = attributes.find(name);
  if (!body) return nullptr;
  Array* bytes = as_array(TRY(new_byte_array(thread, *body)));
  if (attributes.version != original_of(attributes.version)) {
    renumber_annotations(*attributes.version, name, {bytes->elements<uint8_t>(), body->size()});
  }
  return bytes;
}

Throws<Object*> generic_signature(Thread& thread, Attributes attributes) {
  const std::optional<Bytes> body = attributes.find("Signature");
  if (!body) return nullptr;
  return new_string(thread, attributes.version->image->text(read_u16(body->data())));
}

Throws<void> check_constant(Thread& thread, const ClassImage& image, int32_t index,
                            std::initializer_list<ConstantTag> tags) {
  if (index <= 0 || index >= image.constant_count) {
    return raise(thread, KnownClass::IllegalArgumentException, "Constant pool index out of bounds");
  }
  if (tags.size() != 0 && std::ranges::find(tags, image.tag(index)) == tags.end()) {
    return raise(thread, KnownClass::IllegalArgumentException, "Wrong type at constant pool index");
  }
  return {};
}

}  // namespace dewar
