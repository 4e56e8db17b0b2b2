// Making and reading strings. One is Latin-1 whenever it can be: String.equals() depends on that.
#include "runtime/objects/strings.h"

#include <algorithm>

#include "classfile/modified_utf8.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/string_contents.h"

namespace dewar {
namespace {

template <typename Unit, typename Text>
Throws<Object*> new_string_of(Thread& thread, Text text) {
  if (text.size() > Array::kMaximumLength / sizeof(Unit)) return raise_out_of_memory(thread, Exhausted::ArraySize);
  const auto bytes = static_cast<int32_t>(text.size() * sizeof(Unit));
  const Rooted<Array> value(thread, TRY(new_array(thread, BasicType::Byte, bytes)));
  std::ranges::transform(text, value->elements<Unit>(), [](auto unit) { return static_cast<Unit>(unit); });
  Object* string = TRY(new_instance(thread, known(KnownClass::String)));
  field_of<StringCoder>(string, KnownField::String_coder) =
      sizeof(Unit) == 1 ? StringCoder::Latin1 : StringCoder::Utf16;
  set_reference(string, KnownField::String_value, value);
  return string;
}

}  // namespace

Throws<Object*> new_string(Thread& thread, std::string_view text) {
  if (is_ascii(text)) return new_string_of<uint8_t>(thread, text);
  return new_string(thread, decode_modified_utf8(text));
}

Throws<Object*> new_string(Thread& thread, std::u16string_view units) {
  const bool is_latin1 = std::ranges::all_of(units, [](char16_t unit) { return unit <= 0xff; });
  return is_latin1 ? new_string_of<uint8_t>(thread, units) : new_string_of<char16_t>(thread, units);
}

std::string text_of(Object* string) {
  return with_string_units(string, [](auto units) {
    if (std::ranges::all_of(units, [](char16_t unit) { return unit != 0 && unit < 0x80; })) {
      return std::string(units.begin(), units.end());
    }
    std::string text;
    for (const char16_t unit : units) append_modified_utf8(text, unit);
    return text;
  });
}

size_t string_length(Object* string) {
  return with_string_units(string, [](auto units) { return units.size(); });
}

void copy_string_units(Object* string, size_t start, size_t count, char16_t* to) {
  with_string_units(string, [&](auto units) { std::ranges::copy(units.subspan(start, count), to); });
}

}  // namespace dewar
