// Taking apart the text of options and system files.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/sizes.h"

namespace dewar {

// Removes `prefix` from `text`, if it starts with it.
bool take_prefix(std::string_view& text, std::string_view prefix);
// Removes and returns the text before the first `separator`, which is dropped; without one, all of it.
std::string_view take_until(std::string_view& text, char separator);
// Whether `word` is one of the items of `list`.
bool list_contains(std::string_view list, char separator, std::string_view word);

inline std::string_view without_trailing_digits(std::string_view text) {
  return text.substr(0, text.find_last_not_of("0123456789") + 1);
}

// Decimal, or hexadecimal after 0x, with an optional k, m, g or t.
std::optional<uint64_t> parse_size(std::string_view text);

// Splits at white space outside single or double quotes, and drops the quotes. Empty if a quote is not closed.
std::optional<std::vector<std::string>> split_quoted_words(std::string_view text);

// The number of one-letter changes that turn one into the other, ignoring case.
size_t edit_distance(std::string_view from, std::string_view to);

}  // namespace dewar
