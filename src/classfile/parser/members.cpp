// Fields and methods (JVMS 4.5, 4.6) and their own attributes.
#include <algorithm>

#include "classfile/parser/class_parser.h"

namespace dewar {
namespace {

constexpr uint32_t kMaxArgumentSlots = 255;

ConstantTag constant_tag_for(BasicType type) {
  switch (type) {
    case BasicType::Long: return ConstantTag::Long;
    case BasicType::Float: return ConstantTag::Float;
    case BasicType::Double: return ConstantTag::Double;
    case BasicType::Reference: return ConstantTag::String;
    default: return ConstantTag::Integer;
  }
}

}  // namespace

template <typename Member>
bool ClassParser::check_distinct(std::span<const Member> members, std::string_view kind) {
  if (!checks_ || members.size() < 2) return true;
  keys_.clear();
  for (const Member& member : members) keys_.push_back((uint64_t{member.hash} << 32) | keys_.size());
  std::ranges::sort(keys_);
  if (std::ranges::adjacent_find(keys_, {}, [](uint64_t key) { return key >> 32; }) == keys_.end()) return true;

  const auto text = [&](uint64_t key) {
    const Member& member = members[static_cast<uint32_t>(key)];
    return std::pair(image_->text(member.name_index), image_->text(member.descriptor_index));
  };
  std::ranges::sort(keys_, {}, text);
  const auto duplicate = std::ranges::adjacent_find(keys_, {}, text);
  REQUIRE(duplicate == keys_.end(), R"(Duplicate {} name "{}" with signature "{}")", kind, text(*duplicate).first,
          text(*duplicate).second);
  return true;
}

bool ClassParser::parse_fields() {
  STEP(need(2));
  const uint16_t count = u16();
  const uint32_t offset = extend_image(sizeof(FieldImage) * count);
  image_->field_count = count;
  image_->fields_offset = offset;
  for (FieldImage& field : std::span(in_image<FieldImage>(offset), count)) STEP(parse_field(field));
  return check_distinct(image_->fields(), "field");
}

bool ClassParser::parse_field(FieldImage& field) {
  STEP(need(8));
  field.access = u16();
  const uint16_t name = field.name_index = u16();
  const uint16_t descriptor = field.descriptor_index = u16();
  STEP(accept_field_flags(field.access));
  REQUIRE(is_text(name), "Invalid constant pool index {} for field name", name);
  STEP(check(Role::FieldName, name, name));
  REQUIRE(is_text(descriptor), "Invalid constant pool index {} for field signature", descriptor);
  STEP(check(Role::FieldDescriptor, descriptor, name));
  if (image_->text(descriptor).empty()) return illegal_descriptor(Role::FieldDescriptor, image_->text(name), "");
  field.hash = hash_member(image_->text(name), image_->text(descriptor));
  field.attributes = AttributeTable{position()};

  Declaration declaration{Declaration::Kind::Field};
  STEP(parse_attributes("Invalid field attribute index {}", [&](const Attribute& attribute) {
    if (attribute.kind != AttributeKind::ConstantValue) return parse_common_attribute(attribute, declaration);
    return (field.access & kStatic) == 0 || parse_constant_value(field, attribute);
  }));
  field.annotations = declaration.annotations;
  if (declaration.is_synthetic) field.access |= kSynthetic;
  field.contended_group = declaration.contended_group;
  return true;
}

bool ClassParser::parse_constant_value(FieldImage& field, const Attribute& attribute) {
  REQUIRE(field.constant_value_index == 0, "Duplicate ConstantValue attribute");
  REQUIRE(attribute.length == 2, "Invalid ConstantValue field attribute length {}", attribute.length);
  STEP(need(2));
  const uint16_t index = field.constant_value_index = u16();
  REQUIRE(index > 0 && index < notes_.size(), "Bad initial value index {} in ConstantValue attribute", index);
  const std::string_view descriptor = image_->text(field.descriptor_index);
  REQUIRE(descriptor[0] != '[', "Unable to set initial value {}", index);
  const ConstantTag expected = constant_tag_for(basic_type_of(descriptor[0]));
  REQUIRE(expected != ConstantTag::String || (tag(index) == expected && descriptor == "Ljava/lang/String;"),
          "Bad string initial value");
  REQUIRE(tag(index) == expected, "Inconsistent constant value type");
  return true;
}

bool ClassParser::parse_methods() {
  STEP(need(2));
  const uint16_t count = u16();
  const uint32_t offset = extend_image(sizeof(MethodImage) * count);
  image_->method_count = count;
  image_->methods_offset = offset;
  for (MethodImage& method : std::span(in_image<MethodImage>(offset), count)) STEP(parse_method(method));
  return check_distinct(image_->methods(), "method");
}

bool ClassParser::parse_method(MethodImage& method) {
  STEP(need(8));
  method.access = u16();
  method.name_index = u16();
  method.descriptor_index = u16();
  REQUIRE(is_text(method.name_index), "Illegal constant pool index {} for method name", method.name_index);
  STEP(check(Role::MethodName, method.name_index, method.name_index));
  REQUIRE(is_text(method.descriptor_index), "Illegal constant pool index {} for method signature",
          method.descriptor_index);
  const std::string_view name = image_->text(method.name_index);
  const std::string_view descriptor = image_->text(method.descriptor_index);
  STEP(accept_method_flags(method.access, name));

  STEP(check(Role::MethodDescriptor, method.descriptor_index, method.name_index));
  const std::optional<MethodShape> shape = shape_of_method(descriptor, NameRules::Any);
  if (!shape || ((name == "<init>" || name == "<clinit>") && shape->result != BasicType::Void) ||
      (name == "<clinit>" && version() >= 51 && shape->value_count != 0)) {
    return illegal_descriptor(Role::MethodDescriptor, name, descriptor);
  }
  const uint32_t receivers = (method.access & kStatic) != 0 ? 0 : 1;
  const uint32_t argument_slots = shape->slot_count + receivers;
  REQUIRE(argument_slots <= kMaxArgumentSlots, "Too many arguments in method signature");
  method.argument_count = static_cast<uint8_t>(shape->value_count + receivers);
  method.result = shape->result;
  method.hash = hash_member(name, descriptor);
  method.attributes = AttributeTable{position()};

  Declaration declaration{Declaration::Kind::Method};
  STEP(parse_attributes("Invalid method attribute name index {}", [&](const Attribute& attribute) {
    return parse_common_attribute(attribute, declaration) && parse_method_attribute(method, attribute, argument_slots);
  }));
  method.annotations = declaration.annotations;
  if (declaration.is_synthetic) method.access |= kSynthetic;
  if (method.code_offset != 0) return check_local_variables();
  REQUIRE((method.access & (kNative | kAbstract)) != 0,
          "Absent Code attribute in method that is not native or abstract");
  return true;
}

bool ClassParser::parse_method_attribute(MethodImage& method, const Attribute& attribute, uint32_t argument_slots) {
  switch (attribute.kind) {
    using enum AttributeKind;
    case Code:
      REQUIRE((method.access & (kNative | kAbstract)) == 0, "Code attribute in native or abstract methods");
      REQUIRE(method.code_offset == 0, "Multiple 'Code' attributes");
      method.code_offset = position();
      return parse_code(attribute.length, argument_slots);
    case Exceptions: {
      STEP(need(2));
      const uint32_t count = u16();
      STEP(need(size_t{2} * count));
      for (uint32_t left = count; left > 0; --left) {
        const uint16_t index = u16();
        REQUIRE(is_class(index), "Exception name has bad type at constant pool {}", index);
      }
      REQUIRE(attribute.length == 2 + (2 * count), "Exceptions attribute has wrong length");
      return true;
    }
    case MethodParameters:
      // Reflection checks the entries, and reports them as MalformedParametersException.
      REQUIRE(!attribute.follows(MethodParameters), "Multiple MethodParameters attributes");
      STEP(need(1));
      if (attribute.length == 1 + (4U * *at_)) return true;
      return fail(ParseError::Kind::ClassFormat,
                  format("Invalid MethodParameters method attribute length {} in class file", attribute.length));
    case RuntimeVisibleParameterAnnotations:
    case RuntimeInvisibleParameterAnnotations:
    case AnnotationDefault:
      REQUIRE(!attribute.follows(attribute.kind), "Multiple {} attributes for method", name_of(attribute.kind));
      return true;
    default: return true;
  }
}

}  // namespace dewar
