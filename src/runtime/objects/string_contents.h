// A string's characters in place, in whichever of its two encodings it has.
#pragma once

#include <span>

#include "gc/access.h"

namespace dewar {

enum class StringCoder : uint8_t { Latin1, Utf16 };

// Calls `use` with a span of uint8_t or of char16_t, good until the next safepoint.
template <typename Use>
auto with_string_units(Object* string, const Use& use) {
  Array* value = as_array(get_reference(string, KnownField::String_value));
  // Native code and Unsafe can make a string without running its constructor.
  if (value == nullptr) return use(std::span<const uint8_t>());
  const auto bytes = static_cast<size_t>(value->length);
  if (field_of<StringCoder>(string, KnownField::String_coder) == StringCoder::Latin1) {
    return use(std::span<const uint8_t>(value->elements<uint8_t>(), bytes));
  }
  return use(std::span<const char16_t>(value->elements<char16_t>(), bytes / 2));
}

}  // namespace dewar
