// Bytes to a format-checked image (JVMS 4.8).
#pragma once

#include <expected>
#include <string>

#include "classfile/class_image.h"

namespace dewar {

struct ParseError {
  enum class Kind : uint8_t { ClassFormat, UnsupportedClassVersion, NoClassDefFound };
  Kind kind;
  std::string message;
};

struct ParseSettings {
  std::string_view name_for_errors;  // May be empty.
  bool trusted = false;              // Skips the checks of names, encodings and flags; never those of bounds and tags.
  bool allow_preview = false;
};

std::expected<const ClassImage*, ParseError> parse_class(Bytes file, const ParseSettings& settings);
void free_image(const ClassImage* image);

}  // namespace dewar
