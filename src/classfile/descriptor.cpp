// Taking descriptors apart, and writing them as Java source does.
#include "classfile/descriptor.h"

#include "classfile/grammar.h"

namespace dewar {
namespace {

std::string replaced(std::string_view text, char from, char to) {
  std::string result(text);
  for (char& c : result) c = c == from ? to : c;
  return result;
}

}  // namespace

std::string_view result_descriptor(std::string_view method_descriptor) {
  // A class name may hold a parenthesis, so no search for one will do.
  const char* end = method_descriptor.data() + 1;
  for (const std::string_view parameter : Parameters(method_descriptor)) end += parameter.size();
  return method_descriptor.substr(end + 1 - method_descriptor.data());
}

std::string_view class_name_of(std::string_view reference_descriptor) {
  if (!reference_descriptor.starts_with('L')) return reference_descriptor;
  return reference_descriptor.substr(1, reference_descriptor.size() - 2);
}

std::string_view package_of(std::string_view class_name) {
  const size_t slash = class_name.rfind('/');
  return class_name.substr(0, slash == std::string_view::npos ? 0 : slash);
}

std::string dotted(std::string_view internal_name) { return replaced(internal_name, '/', '.'); }
std::string slashed(std::string_view external_name) { return replaced(external_name, '.', '/'); }

std::string source_type_name(std::string_view field_descriptor) {
  static constexpr std::string_view kNames[] = {"boolean", "char", "float", "double", "byte",
                                                "short",   "int",  "long",  "",       "void"};
  const size_t dimensions = field_descriptor.find_first_not_of('[');
  const std::string_view element = field_descriptor.substr(dimensions);
  const BasicType type = basic_type_of(element[0]);
  std::string name = type == BasicType::Reference
                         ? dotted(class_name_of(element))
                         : std::string(kNames[static_cast<int>(type) - static_cast<int>(BasicType::Boolean)]);
  for (size_t dimension = 0; dimension < dimensions; ++dimension) name += "[]";
  return name;
}

std::string source_signature(std::string_view class_name, std::string_view name, std::string_view descriptor) {
  std::string text = source_type_name(result_descriptor(descriptor)) + ' ';
  if (!class_name.empty()) text += dotted(class_name) + '.';
  text.append(name).push_back('(');
  std::string_view separator;
  for (const std::string_view parameter : Parameters(descriptor)) {
    text.append(separator).append(source_type_name(parameter));
    separator = ", ";
  }
  return text + ')';
}

bool is_valid_class_name(std::string_view name, bool allow_arrays) {
  if (name.starts_with('[')) return allow_arrays && is_valid_field_descriptor(name);
  return is_binary_name(name, NameRules::Unqualified);
}

bool is_valid_field_descriptor(std::string_view descriptor) {
  return is_field_descriptor(descriptor, NameRules::Unqualified);
}

bool is_valid_method_descriptor(std::string_view descriptor) {
  return shape_of_method(descriptor, NameRules::Unqualified).has_value();
}

}  // namespace dewar
