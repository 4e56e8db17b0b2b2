// The options' values, and the method patterns that some of them hold.
#include "base/options.h"

#include <algorithm>
#include <string>

#include "base/text.h"

namespace dewar {

constinit Options options;

namespace {

bool matches_wildcards(std::string_view pattern, std::string_view text) {
  if (!pattern.contains('*')) return pattern == text;
  if (!take_prefix(text, take_until(pattern, '*'))) return false;
  // Each piece between two stars matches as early as it can, which leaves the most for the pieces after it.
  while (pattern.contains('*')) {
    const std::string_view piece = take_until(pattern, '*');
    const size_t found = text.find(piece);
    if (found == std::string_view::npos) return false;
    text.remove_prefix(found + piece.size());
  }
  return text.ends_with(pattern);
}

}  // namespace

bool matches_method_pattern(std::string_view patterns, std::string_view class_name, std::string_view method_name) {
  if (patterns.empty()) return false;
  std::string name(class_name);
  std::ranges::replace(name, '/', '.');
  name.append("::").append(method_name);
  while (!patterns.empty()) {
    if (matches_wildcards(take_until(patterns, ','), name)) return true;
  }
  return false;
}

}  // namespace dewar
