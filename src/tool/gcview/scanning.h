// The small pieces that logs are made of. Each function removes its piece from the start of `text`, or leaves the text
// as it was and gives nothing.
#pragma once

#include <optional>
#include <string_view>

#include "tool/gcview/event.h"

namespace dewar::tool::gcview {

inline bool starts_with_digit(std::string_view text) { return !text.empty() && text[0] >= '0' && text[0] <= '9'; }
inline void skip_blanks(std::string_view& text) {
  while (text.starts_with(' ') || text.starts_with('\t')) text.remove_prefix(1);
}
std::string_view trimmed(std::string_view text);

// With a decimal point or, as some locales write it, a comma.
std::optional<double> take_number(std::string_view& text);
// "17472K", "7.5M" or "0.0B", in bytes.
std::optional<double> take_size(std::string_view& text);
// "17K->3K(61K)". The capacity may stand after both sizes or neither, or be a percentage. With `unit`, they are counts.
std::optional<Change> take_change(std::string_view& text, std::optional<double> unit = {});
// "4.166ms", "0.008s", "12ns" or "0.0035 secs", in seconds.
std::optional<double> take_duration(std::string_view& text);
// "2024-05-01T15:10:13.284+0200", in seconds since 1970.
std::optional<double> take_date(std::string_view& text);
// The inside of "(System.gc())".
std::optional<std::string_view> take_parenthesis(std::string_view& text);

}  // namespace dewar::tool::gcview
