// Queries on class records.
#include "model/class.h"

#include <algorithm>

#include "base/format.h"
#include "base/persistent.h"
#include "model/known.h"

namespace dewar {

PERSISTENT Near<Owner> all_owners;
uintptr_t interpreter_entry = 0;

namespace {

// JVMS 6.5, checkcast: for the supertypes that a display cannot hold.
bool has_supertype(Class& klass, const Class* other) {
  if (&klass == other) return true;
  if (other->is_array()) {
    return klass.shape == Shape::ReferenceArray && other->shape == Shape::ReferenceArray &&
           klass.component->is_subtype_of(other->component);
  }
  if (other->is(kInterface)) {
    return std::ranges::any_of(klass.all_interfaces, [&](const Class* interface) { return interface == other; });
  }
  for (const Class* super = klass.super; super != nullptr; super = super->super) {
    if (super == other) return true;
  }
  return false;
}

template <typename Record, typename Image>
Record* find_member(const ClassImage& image, std::span<const Image> images, NearSpan<Record> records,
                    const MemberKey& key) {
  for (const Image& member : images) {
    if (member.hash == key.hash && image.text(member.name_index) == key.name &&
        image.text(member.descriptor_index) == key.descriptor) {
      return &records[&member - images.data()];
    }
  }
  return nullptr;
}

template <typename Record>
Record* find_named(NearSpan<Record> records, std::string_view name) {
  Record* found = std::ranges::find(records, name, &Record::name);
  return found != records.end() ? found : nullptr;
}

}  // namespace

bool Class::search_supertypes(const Class* other) {
  const bool answer = has_supertype(*this, other);
  remember_answer(*this, other, answer ? AnswerCache::kYes : AnswerCache::kNo);
  return answer;
}

Field* Class::find_field(std::string_view field_name, std::string_view descriptor) const {
  return descriptor.empty() ? find_named(fields, field_name) : find_field(MemberKey(field_name, descriptor));
}

Method* Class::find_method(std::string_view method_name, std::string_view descriptor) const {
  return descriptor.empty() ? find_named(methods, method_name) : find_method(MemberKey(method_name, descriptor));
}

Field* Class::find_field(const MemberKey& key) const {
  return image != nullptr ? find_member(*image, image->fields(), fields, key) : nullptr;
}

Method* Class::find_method(const MemberKey& key) const {
  return image != nullptr ? find_member(*image, image->methods(), methods, key) : nullptr;
}

bool is_trusted_final(const Field& field) {
  const Class& holder = *field.holder;
  return field.is(kFinal) && (field.is(kStatic) || holder.is_hidden ||
                              (holder.is(kFinal) && holder.super == known(KnownClass::Record) &&
                               holder.image->attribute(holder.image->attributes, "Record")));
}

std::string external_name(const Class& klass) {
  std::string name = dotted(klass.name());
  if (element_class_of(&klass)->is_hidden) name[name.rfind('+')] = '/';
  return name;
}

std::string qualified_name(const Method& method) {
  return format("{}.{}{}", external_name(*method.holder), method.name(), method.descriptor());
}

std::string source_signature(const Method& method) {
  return source_signature(method.holder->name(), method.name(), method.descriptor());
}

}  // namespace dewar
