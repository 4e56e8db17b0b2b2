// Recognises names and descriptors.
#include "classfile/grammar.h"

#include <array>

namespace dewar {
namespace {

enum CharacterClass : uint8_t { kSlash = 1, kReserved = 2, kAngle = 4, kDigit = 8, kNotInIdentifier = 16 };

// Every character outside ASCII counts as a letter.
constexpr auto kCharacterClasses = [] {
  std::array<uint8_t, 256> classes{};
  for (int c = 0; c < 127; ++c) {
    const bool is_letter = ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || c == '_' || c == '$';
    if (!is_letter) classes[c] = c >= '0' && c <= '9' ? kDigit : kNotInIdentifier;
  }
  classes[127] = kNotInIdentifier;
  classes['/'] = kSlash;
  for (const uint8_t c : {'.', ';', '['}) classes[c] |= kReserved;
  for (const uint8_t c : {'<', '>'}) classes[c] |= kAngle;
  return classes;
}();

uint8_t class_of(char c) { return kCharacterClasses[static_cast<uint8_t>(c)]; }

bool is_name(std::string_view name, NameRules rules, uint8_t forbidden) {
  if (rules == NameRules::Any) return true;
  if (name.empty()) return false;
  uint8_t seen = 0;
  uint8_t previous = 0;
  uint8_t repeated = 0;
  for (const char c : name) {
    const uint8_t current = class_of(c);
    seen |= current;
    repeated |= current & previous;
    previous = current;
  }
  if ((seen & forbidden) != 0 || (repeated & kSlash) != 0) return false;
  if (rules == NameRules::Identifiers) return (seen & kNotInIdentifier) == 0 && class_of(name.front()) != kDigit;
  return name.front() != '/' && name.back() != '/';
}

// The length of the field descriptor that `text` starts with, or 0.
size_t field_descriptor_length(std::string_view text, NameRules rules) {
  size_t element = 0;
  while (element < text.size() && text[element] == '[') ++element;
  if (element == text.size() || element > kMaxArrayDimensions) return 0;
  if (text[element] != 'L') return basic_type_of(text[element]) < BasicType::Reference ? element + 1 : 0;
  const size_t end = text.find(';', element);
  if (end == std::string_view::npos) return 0;
  return is_binary_name(text.substr(element + 1, end - element - 1), rules) ? end + 1 : 0;
}

}  // namespace

bool is_binary_name(std::string_view name, NameRules rules) { return is_name(name, rules, kReserved); }
bool is_field_name(std::string_view name, NameRules rules) { return is_name(name, rules, kReserved | kSlash); }

bool is_method_name(std::string_view name, NameRules rules) {
  return name == "<init>" || name == "<clinit>" || is_name(name, rules, kReserved | kSlash | kAngle);
}

bool is_field_descriptor(std::string_view descriptor, NameRules rules) {
  return !descriptor.empty() && field_descriptor_length(descriptor, rules) == descriptor.size();
}

std::optional<MethodShape> shape_of_method(std::string_view descriptor, NameRules rules) {
  if (!descriptor.starts_with('(')) return {};
  descriptor.remove_prefix(1);
  MethodShape shape;
  while (!descriptor.starts_with(')')) {
    const size_t length = field_descriptor_length(descriptor, rules);
    if (length == 0) return {};
    shape.value_count += 1;
    shape.slot_count += is_wide(basic_type_of(descriptor[0])) ? 2 : 1;
    descriptor.remove_prefix(length);
  }
  descriptor.remove_prefix(1);
  if (descriptor != "V" && !is_field_descriptor(descriptor, rules)) return {};
  shape.result = basic_type_of(descriptor[0]);
  return shape;
}

}  // namespace dewar
