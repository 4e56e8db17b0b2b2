// The grammar of names (JVMS 4.2) and descriptors (JVMS 4.3), over any bytes.
#pragma once

#include <optional>

#include "classfile/descriptor.h"

namespace dewar {

enum class NameRules : uint8_t {
  Any,
  Identifiers,  // Before version 49, a name is a Java identifier.
  Unqualified,
};

inline constexpr size_t kMaxArrayDimensions = 255;

struct MethodShape {
  uint32_t value_count = 0;
  uint32_t slot_count = 0;  // A long or a double counts twice.
  BasicType result = BasicType::Void;
};

bool is_binary_name(std::string_view name, NameRules rules);
bool is_field_name(std::string_view name, NameRules rules);
bool is_method_name(std::string_view name, NameRules rules);
bool is_field_descriptor(std::string_view descriptor, NameRules rules);
std::optional<MethodShape> shape_of_method(std::string_view descriptor, NameRules rules);

}  // namespace dewar
