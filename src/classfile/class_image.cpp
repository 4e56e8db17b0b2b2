// Queries over a class image.
#include "classfile/class_image.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "classfile/attributes.h"

namespace dewar {

uint32_t hash_member(std::string_view name, std::string_view descriptor) {
  const uint64_t name_hash = XXH3_64bits(name.data(), name.size());
  const uint64_t descriptor_hash = XXH3_64bits(descriptor.data(), descriptor.size());
  return static_cast<uint32_t>(name_hash ^ (descriptor_hash >> 32));
}

AttributeKind attribute_kind(std::string_view name) {
  for (size_t kind = 0; kind < std::size(kAttributes); ++kind) {
    if (kAttributes[kind].name == name) return static_cast<AttributeKind>(kind);
  }
  return AttributeKind::Unknown;
}

BootstrapMethod ClassImage::bootstrap_method(size_t index) const {
  const uint8_t* entry = file().data() + at<uint32_t>(bootstrap_index_offset)[index];
  return {read_u16(entry), read_u16(entry + 2), entry + 4};
}

CodeAttribute ClassImage::code(const MethodImage& method) const {
  const uint8_t* start = file().data() + method.code_offset;
  const Bytes bytecode(start + 8, read_u32(start + 4));
  const uint8_t* table = bytecode.data() + bytecode.size() + 2;
  const uint16_t count = read_u16(table - 2);
  const auto nested = static_cast<AttributeTable>(table + (size_t{8} * count) - file().data());
  return {read_u16(start), read_u16(start + 2), bytecode, count, table, nested};
}

std::optional<Bytes> ClassImage::attribute(AttributeTable table, std::string_view attribute_name) const {
  std::optional<Bytes> found;
  for_each_attribute(*this, table, [&](std::string_view candidate, Bytes body) {
    if (candidate == attribute_name) found = body;
    return !found;
  });
  if (!found) return found;
  const AttributeKind kind = attribute_kind(attribute_name);
  if (kind != AttributeKind::Unknown && major_version < kAttributes[static_cast<size_t>(kind)].first_version) return {};
  return found;
}

int ClassImage::line_number(const MethodImage& method, uint32_t bytecode_index) const {
  if (method.code_offset == 0) return -1;
  int line = -1;
  uint32_t best_start = 0;
  // Entries are unordered and may span several tables. The first exact match wins, else the last of the closest.
  for_each_attribute(*this, code(method).attributes, [&](std::string_view attribute_name, Bytes body) {
    if (attribute_name != name_of(AttributeKind::LineNumberTable)) return true;
    for (size_t entry = 2; entry < body.size(); entry += 4) {
      const uint32_t start = read_u16(&body[entry]);
      if (start > bytecode_index || start < best_start) continue;
      best_start = start;
      line = read_u16(&body[entry + 2]);
      if (start == bytecode_index) return false;
    }
    return true;
  });
  return line;
}

}  // namespace dewar
