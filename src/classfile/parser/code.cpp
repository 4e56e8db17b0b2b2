// The Code attribute (JVMS 4.7.3) and its tables. The instructions and stack maps are left to the verifier.
#include <algorithm>

#include "classfile/parser/class_parser.h"

namespace dewar {

bool ClassParser::parse_code(uint32_t length, uint32_t argument_slots) {
  const uint8_t* start = at_;
  STEP(need(8));
  at_ += 2;
  const uint16_t max_locals = u16();
  const uint32_t code_length = u32();
  REQUIRE(argument_slots <= max_locals, "Arguments can't fit into locals");
  REQUIRE(code_length > 0 && code_length <= UINT16_MAX, "Invalid method Code length {}", code_length);
  STEP(need(code_length));
  at_ += code_length;
  STEP(parse_exception_table(code_length));

  variables_.clear();
  generic_variables_.clear();
  STEP(parse_attributes("Invalid code attribute name index {}", [&](const Attribute& attribute) {
    switch (attribute.kind) {
      using enum AttributeKind;
      case LineNumberTable: return parse_line_numbers(attribute.length, code_length);
      case LocalVariableTable:
      case LocalVariableTypeTable: return parse_local_variables(attribute, code_length, max_locals);
      case StackMapTable: return !attribute.follows(StackMapTable) || malformed("Multiple StackMapTable attributes");
      default: return true;
    }
  }));
  REQUIRE(at_ - start == length, "Code segment has wrong length");
  return true;
}

bool ClassParser::parse_exception_table(uint32_t code_length) {
  STEP(need(2));
  const size_t count = u16();
  STEP(need(8 * count));
  for (size_t left = count; left > 0; --left) {
    const ExceptionEntry entry{u16(), u16(), u16(), u16()};
    REQUIRE(entry.start < entry.end && entry.end <= code_length, "Illegal exception table range");
    REQUIRE(entry.handler < code_length, "Illegal exception table handler");
    REQUIRE(entry.catch_type == 0 || is_class(entry.catch_type), "Catch type in exception table has bad constant type");
  }
  return true;
}

bool ClassParser::parse_line_numbers(uint32_t length, uint32_t code_length) {
  STEP(need(2));
  const size_t count = u16();
  REQUIRE(length == 2 + (4 * count), "LineNumberTable attribute has wrong length");
  STEP(need(4 * count));
  if (!checks_) return true;
  for (size_t entry = 0; entry < count; ++entry) {
    REQUIRE(read_u16(at_ + (4 * entry)) < code_length, "Invalid pc in LineNumberTable");
  }
  return true;
}

// An unchecked class's entries are skipped, so whoever reads them looks at the tags of their constants first.
bool ClassParser::parse_local_variables(const Attribute& attribute, uint32_t code_length, uint16_t max_locals) {
  const std::string_view table = name_of(attribute.kind);
  const bool is_generic = attribute.kind == AttributeKind::LocalVariableTypeTable;
  STEP(need(2));
  const size_t count = u16();
  REQUIRE(attribute.length == 2 + (10 * count), "{} has wrong length", table);
  STEP(need(10 * count));
  if (!checks_) return true;
  for (size_t left = count; left > 0; --left) {
    const uint64_t range = read_u32(at_);
    const uint32_t start = u16();
    const uint32_t length = u16();
    const uint16_t name = u16();
    const uint16_t descriptor = u16();
    const uint32_t slot = u16();
    REQUIRE(start < code_length, "Invalid start_pc {} in {}", start, table);
    REQUIRE(start + length <= code_length, "Invalid length {} in {}", length, table);
    REQUIRE(is_text(name), "Name index {} in {} has bad constant type", name, table);
    REQUIRE(is_text(descriptor), "Signature index {} in {} has bad constant type", descriptor, table);
    STEP(check(Role::FieldName, name, name));
    STEP(is_generic || check(Role::FieldDescriptor, descriptor, name));
    const bool takes_two = !is_generic && is_wide(basic_type_of(image_->text(descriptor)[0]));
    REQUIRE(slot + (takes_two ? 1 : 0) < max_locals, "Invalid index {} in {}", slot, table);
    (is_generic ? generic_variables_ : variables_).push_back((uint64_t{slot} << 48) | (range << 16) | name);
  }
  return true;
}

bool ClassParser::check_local_variables() {
  if (variables_.empty() || version() < 49) return true;
  const auto name = [&](uint64_t variable) { return image_->text(static_cast<uint16_t>(variable)); };
  std::ranges::sort(variables_);
  auto duplicate = std::ranges::adjacent_find(variables_);
  REQUIRE(duplicate == variables_.end(), "Duplicated LocalVariableTable attribute entry '{}'", name(*duplicate));
  for (const uint64_t variable : generic_variables_) {
    if (std::ranges::binary_search(variables_, variable)) continue;
    return fail(
        ParseError::Kind::ClassFormat,
        format("LVTT entry for '{}' in class file {} does not match any LVT entry", name(variable), class_name()));
  }
  std::ranges::sort(generic_variables_);
  duplicate = std::ranges::adjacent_find(generic_variables_);
  REQUIRE(duplicate == generic_variables_.end(), "Duplicated LocalVariableTypeTable attribute entry '{}'",
          name(*duplicate));
  return true;
}

}  // namespace dewar
