// The attributes of the ClassFile structure (JVMS 4.7).
#include <algorithm>

#include "classfile/parser/class_parser.h"

namespace dewar {
namespace {

bool is_loadable(ConstantTag tag) {
  return (tag >= ConstantTag::Integer && tag <= ConstantTag::String) ||
         (tag >= ConstantTag::MethodHandle && tag <= ConstantTag::Dynamic);
}

}  // namespace

bool ClassParser::parse_class_attributes() {
  image_->attributes = AttributeTable{position()};
  Declaration declaration{Declaration::Kind::Class};
  STEP(parse_attributes("Attribute name has bad constant pool index {}", [&](const Attribute& attribute) {
    return parse_common_attribute(attribute, declaration) && parse_class_attribute(attribute);
  }));
  image_->annotations = declaration.annotations;
  if (declaration.is_synthetic) image_->access |= kSynthetic;
  REQUIRE(bootstrap_methods_needed_ == 0 || image_->bootstrap_index_offset != 0, "Missing BootstrapMethods attribute");
  return true;
}

bool ClassParser::parse_class_attribute(const Attribute& attribute) {
  using enum AttributeKind;
  const AttributeKind kind = attribute.kind;
  const bool must_be_unique = kind == SourceFile || kind == SourceDebugExtension || kind == InnerClasses ||
                              kind == EnclosingMethod || (kind >= BootstrapMethods && kind != Unknown);
  REQUIRE(!must_be_unique || !attribute.follows(kind), "Multiple {} attributes", name_of(kind));
  switch (kind) {
    case SourceFile:
      REQUIRE(attribute.length == 2, "Wrong SourceFile attribute length");
      STEP(need(2));
      REQUIRE(is_text(read_u16(at_)), "Invalid SourceFile attribute at constant pool index {}", read_u16(at_));
      return true;
    case InnerClasses: return parse_inner_classes(attribute.length);
    case EnclosingMethod: return parse_enclosing_method(attribute.length);
    case BootstrapMethods: return parse_bootstrap_methods(attribute.length);
    case NestHost:
      REQUIRE(attribute.length == 2, "Wrong NestHost attribute length");
      REQUIRE(!attribute.follows(NestMembers), "Conflicting NestMembers and NestHost attributes");
      STEP(need(2));
      REQUIRE(is_class(read_u16(at_)), "Nest-host class_info_index {} has bad constant type", read_u16(at_));
      return true;
    case NestMembers:
      REQUIRE(!attribute.follows(NestHost), "Conflicting NestHost and NestMembers attributes");
      return parse_class_list(attribute, "Nest member");
    case PermittedSubclasses:
      REQUIRE((image_->access & kFinal) == 0, "PermittedSubclasses attribute in final class");
      return parse_class_list(attribute, "Permitted subclass");
    case Record: return parse_record(attribute.length);
    default: return true;
  }
}

bool ClassParser::parse_inner_classes(uint32_t length) {
  STEP(need(std::max(length, 2U)));
  const size_t count = u16();
  STEP(need(8 * count));
  keys_.clear();
  for (size_t left = count; left > 0; --left) {
    const uint64_t indices = read_u64(at_) & ~uint64_t{UINT16_MAX};
    const uint16_t inner = u16();
    const uint16_t outer = u16();
    const uint16_t name = u16();
    uint16_t access = u16();
    REQUIRE(is_class(inner), "inner_class_info_index {} has bad constant type", inner);
    REQUIRE(outer == 0 || is_class(outer), "outer_class_info_index {} has bad constant type", outer);
    REQUIRE(name == 0 || is_text(name), "inner_name_index {} has bad constant type", name);
    if (!checks_) continue;
    REQUIRE(outer == 0 || !image_->indirect_text(outer).starts_with('['),
            "Outer class is an array class in InnerClasses attribute");
    REQUIRE(inner != outer, "Class is both outer and inner class");
    STEP(accept_class_flags(access, true));
    if (version() >= 49) keys_.push_back(indices | access);
  }
  std::ranges::sort(keys_);
  REQUIRE(std::ranges::adjacent_find(keys_) == keys_.end(), "Duplicate entry in InnerClasses attribute");
  const size_t used = 2 + (8 * count);
  REQUIRE(length == used || (length > used && version() < 49), "Wrong InnerClasses attribute length");
  return true;
}

bool ClassParser::parse_enclosing_method(uint32_t length) {
  REQUIRE(length == 4, "Wrong EnclosingMethod attribute length {}", length);
  STEP(need(4));
  const uint16_t owner = u16();
  const uint16_t method = u16();
  REQUIRE(owner != 0, "Invalid class index in EnclosingMethod attribute");
  REQUIRE(is_class(owner), "Invalid or out-of-bounds class index in EnclosingMethod attribute");
  REQUIRE(method == 0 || tag(method) == ConstantTag::NameAndType,
          "Invalid or out-of-bounds method index in EnclosingMethod attribute");
  return true;
}

bool ClassParser::parse_bootstrap_methods(uint32_t length) {
  REQUIRE(length >= 2, "Invalid BootstrapMethods attribute length {}", length);
  STEP(need(length));
  const uint32_t end = position() + length;
  const uint16_t count = u16();
  REQUIRE(count >= bootstrap_methods_needed_, "Short length on BootstrapMethods");
  const uint32_t offset = extend_image(sizeof(uint32_t) * count);
  image_->bootstrap_index_offset = offset;
  for (uint32_t& entry : std::span(in_image<uint32_t>(offset), count)) {
    entry = position();
    STEP(need(4));
    const uint16_t handle = u16();
    const uint32_t argument_count = u16();
    REQUIRE(tag(handle) == ConstantTag::MethodHandle, "bootstrap_method_index {} has bad constant type", handle);
    REQUIRE(position() + (2 * argument_count) <= end,
            "Invalid BootstrapMethods num_bootstrap_methods or num_bootstrap_arguments value");
    for (uint32_t left = argument_count; left > 0; --left) {
      const uint16_t argument = u16();
      REQUIRE(is_loadable(tag(argument)), "argument_index {} has bad constant type", argument);
    }
  }
  REQUIRE(position() == end, "Bad length on BootstrapMethods");
  return true;
}

bool ClassParser::parse_class_list(const Attribute& attribute, std::string_view member) {
  STEP(need(std::max(attribute.length, 2U)));
  const size_t count = u16();
  STEP(need(2 * count));
  for (size_t left = count; left > 0; --left) {
    const uint16_t index = u16();
    REQUIRE(is_class(index), "{} class_info_index {} has bad constant type", member, index);
  }
  REQUIRE(attribute.length == 2 + (2 * count), "Wrong {} attribute length", name_of(attribute.kind));
  return true;
}

bool ClassParser::parse_record(uint32_t length) {
  const uint8_t* start = at_;
  STEP(need(std::max(length, 2U)));
  for (uint16_t left = u16(); left > 0; --left) {
    STEP(need(6));
    const uint16_t name = u16();
    const uint16_t descriptor = u16();
    REQUIRE(is_text(name), "Invalid constant pool index {} for name in Record attribute", name);
    STEP(check(Role::FieldName, name, name));
    REQUIRE(is_text(descriptor), "Invalid constant pool index {} for descriptor in Record attribute", descriptor);
    STEP(check(Role::FieldDescriptor, descriptor, name));
    Declaration declaration{Declaration::Kind::RecordComponent};
    STEP(parse_attributes("Invalid Record attribute name index {}",
                          [&](const Attribute& attribute) { return parse_common_attribute(attribute, declaration); }));
  }
  REQUIRE(at_ - start == length, "Record attribute has wrong length");
  return true;
}

}  // namespace dewar
