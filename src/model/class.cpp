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
                    std::string_view name, std::string_view descriptor) {
  const uint32_t hash = descriptor.empty() ? 0 : hash_member(name, descriptor);
  for (size_t index = 0; index < images.size(); ++index) {
    const Image& member = images[index];
    if (!descriptor.empty() && (member.hash != hash || image.text(member.descriptor_index) != descriptor)) continue;
    if (image.text(member.name_index) == name) return &records[index];
  }
  return nullptr;
}

}  // namespace

bool Class::search_supertypes(const Class* other) {
  const bool answer = has_supertype(*this, other);
  remember_answer(*this, other, answer ? AnswerCache::kYes : AnswerCache::kNo);
  return answer;
}

Field* Class::find_field(std::string_view field_name, std::string_view descriptor) const {
  return image != nullptr ? find_member(*image, image->fields(), fields, field_name, descriptor) : nullptr;
}

Method* Class::find_method(std::string_view method_name, std::string_view descriptor) const {
  return image != nullptr ? find_member(*image, image->methods(), methods, method_name, descriptor) : nullptr;
}

bool is_trusted_final(const Field& field) {
  const Class& holder = *field.holder;
  return field.is(kFinal) && (field.is(kStatic) || holder.is_hidden ||
                              (holder.is(kFinal) && holder.super == known(KnownClass::Record) &&
                               holder.image->attribute(holder.image->attributes, "Record")));
}

std::string external_name(const Class& klass) {
  std::string name = dotted(klass.name());
  const Class* element = &klass;
  while (element->is_array()) element = element->component;
  if (element->is_hidden) name[name.rfind('+')] = '/';
  return name;
}

std::string qualified_name(const Method& method) {
  return format("{}.{}{}", external_name(*method.holder), method.name(), method.descriptor());
}

std::string source_signature(const Method& method) {
  return source_signature(method.holder->name(), method.name(), method.descriptor());
}

}  // namespace dewar
