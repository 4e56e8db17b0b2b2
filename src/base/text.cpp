// Taking apart the text of options and system files.
#include "base/text.h"

#include <algorithm>
#include <charconv>
#include <utility>

namespace dewar {
namespace {

char to_lower(char letter) { return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter; }

}  // namespace

bool take_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view item = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(item.size() + 1, text.size()));
  return item;
}

bool list_contains(std::string_view list, char separator, std::string_view word) {
  while (!list.empty()) {
    if (take_until(list, separator) == word) return true;
  }
  return false;
}

std::optional<uint64_t> parse_size(std::string_view text) {
  const int base = take_prefix(text, "0x") || take_prefix(text, "0X") ? 16 : 10;
  uint64_t value = 0;
  const auto [rest, error] = std::from_chars(text.begin(), text.end(), value, base);
  if (error != std::errc{}) return std::nullopt;
  if (rest == text.end()) return value;

  const size_t unit = std::string_view("kmgt").find(to_lower(*rest));
  if (unit == std::string_view::npos || rest + 1 != text.end()) return std::nullopt;
  if (__builtin_mul_overflow(value, kKiB << (10 * unit), &value)) return std::nullopt;
  return value;
}

std::optional<std::vector<std::string>> split_quoted_words(std::string_view text) {
  std::vector<std::string> words;
  bool in_word = false;
  while (!text.empty()) {
    const char letter = text.front();
    text.remove_prefix(1);
    if (std::string_view(" \t\n\v\f\r").contains(letter)) {
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true)) words.emplace_back();
    if (letter != '"' && letter != '\'') {
      words.back() += letter;
    } else if (text.contains(letter)) {
      words.back() += take_until(text, letter);
    } else {
      return std::nullopt;
    }
  }
  return words;
}

size_t edit_distance(std::string_view from, std::string_view to) {
  // distances[n] is the distance from the part of `from` seen so far to the first n letters of `to`.
  std::vector<size_t> distances(to.size() + 1);
  for (size_t length = 0; length < distances.size(); ++length) distances[length] = length;
  for (const char letter : from) {
    size_t diagonal = distances[0]++;
    for (size_t length = 1; length < distances.size(); ++length) {
      const size_t replaced = diagonal + (to_lower(letter) == to_lower(to[length - 1]) ? 0 : 1);
      diagonal = distances[length];
      distances[length] = std::min({replaced, distances[length] + 1, distances[length - 1] + 1});
    }
  }
  return distances.back();
}

}  // namespace dewar
