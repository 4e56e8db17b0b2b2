#pragma once

#include <string_view>

#include "base/sizes.h"

namespace dewar {

// Written while the arguments are parsed and while the heap is sized; constant afterwards, but for the manageable
// ones, which change_option() writes inside a pause.
struct Options {
  using Flag = bool;
  using Integer = int64_t;
  using Size = size_t;
  using Decimal = double;
  using Text = std::string_view;

#define OPTION(type, name, initial, help) type name = (initial);
#include "base/options.def"
#undef OPTION
};

extern Options options;

// Whether `class_name` (internal form) and `method_name` match one of the comma-separated patterns, each of the form
// `java.lang.String::index*`, where `*` matches any text. The empty pattern matches nothing.
bool matches_method_pattern(std::string_view patterns, std::string_view class_name, std::string_view method_name);

}  // namespace dewar
