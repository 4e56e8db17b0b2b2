#include "tool/gcview/scanning.h"

#include <chrono>

#include "base/sizes.h"
#include "base/text.h"

namespace dewar::tool::gcview {
namespace {

bool take_letter(std::string_view& text, char letter) {
  if (!text.starts_with(letter)) return false;
  text.remove_prefix(1);
  return true;
}

// Appends to `value`, and gives the number of digits.
int take_digits(std::string_view& text, double& value) {
  int count = 0;
  for (; starts_with_digit(text); text.remove_prefix(1), ++count) value = (value * 10) + (text[0] - '0');
  return count;
}

}  // namespace

std::string_view trimmed(std::string_view text) {
  skip_blanks(text);
  while (text.ends_with(' ') || text.ends_with('\t') || text.ends_with('\r')) text.remove_suffix(1);
  return text;
}

std::optional<double> take_number(std::string_view& text) {
  constexpr int kMostDigits = 20;  // Keeps every sum finite.
  std::string_view rest = text;
  double value = 0, scale = 1;
  const int whole = take_digits(rest, value);
  int fraction = 0;
  if ((rest.starts_with('.') || rest.starts_with(',')) && starts_with_digit(rest.substr(1))) {
    rest.remove_prefix(1);
    fraction = take_digits(rest, value);
  }
  if (whole == 0 || whole + fraction > kMostDigits) return std::nullopt;
  while (fraction-- > 0) scale *= 10;
  text = rest;
  return value / scale;
}

std::optional<double> take_size(std::string_view& text) {
  std::string_view rest = text;
  const auto number = take_number(rest);
  const size_t power = number && !rest.empty() ? std::string_view("BKMGT").find(rest[0]) : std::string_view::npos;
  if (power == std::string_view::npos) return std::nullopt;
  text = rest.substr(1);
  return *number * static_cast<double>(uint64_t{1} << (10 * power));
}

std::optional<Change> take_change(std::string_view& text, std::optional<double> unit) {
  std::string_view rest = text;
  Change change;
  const auto take_amount = [&] {
    return unit ? take_number(rest).transform([&](double count) { return count * *unit; }) : take_size(rest);
  };
  const auto take_state = [&](double& used) {
    const auto amount = take_amount();
    if (!amount) return false;
    used = *amount;
    if (!take_letter(rest, '(')) return true;
    if (const auto capacity = take_amount()) {
      change.capacity = *capacity;
    } else if (!take_number(rest) || !take_letter(rest, '%')) {
      return false;
    }
    return take_letter(rest, ')');
  };
  if (!take_state(change.before) || !take_prefix(rest, "->") || !take_state(change.after)) return std::nullopt;
  text = rest;
  return change;
}

std::optional<double> take_duration(std::string_view& text) {
  std::string_view rest = text;
  const auto number = take_number(rest);
  if (!number) return std::nullopt;
  const double per_second = take_letter(rest, 's') || take_prefix(rest, " secs") ? 1
                            : take_prefix(rest, "ms")                            ? 1e3
                            : take_prefix(rest, "ns")                            ? 1e9
                                                                                 : 0;
  if (per_second == 0) return std::nullopt;
  text = rest;
  return *number / per_second;
}

std::optional<double> take_date(std::string_view& text) {
  constexpr std::string_view kShape = "0000-00-00T00:00:00.000+0000";
  if (text.size() < kShape.size() || text[4] != '-' || text[10] != 'T') return std::nullopt;
  for (size_t index = 0; index < kShape.size(); ++index) {
    if ((kShape[index] == '0') != starts_with_digit(text.substr(index))) return std::nullopt;
  }
  const auto part = [&](size_t position) {
    int value = 0;
    for (; kShape[position] == '0'; ++position) value = (value * 10) + (text[position] - '0');
    return value;
  };
  const auto pair = [&](size_t position) { return ((text[position] - '0') * 10) + (text[position + 1] - '0'); };
  const std::chrono::sys_days day = std::chrono::year(part(0)) / part(5) / part(8);
  const int zone = ((pair(24) * 60) + pair(26)) * (text[23] == '-' ? -1 : 1);
  const double minutes = (static_cast<double>(day.time_since_epoch().count()) * 1440) + (part(11) * 60) + part(14);
  const double seconds = ((minutes - zone) * 60) + part(17) + (part(20) / 1e3);
  text.remove_prefix(kShape.size());
  return seconds;
}

std::optional<std::string_view> take_parenthesis(std::string_view& text) {
  if (!text.starts_with('(')) return std::nullopt;
  int depth = 0;
  for (size_t index = 0; index < text.size(); ++index) {
    depth += static_cast<int>(text[index] == '(') - static_cast<int>(text[index] == ')');
    if (depth != 0) continue;
    const std::string_view inside = text.substr(1, index - 1);
    text.remove_prefix(index + 1);
    return inside;
  }
  return std::nullopt;
}

}  // namespace dewar::tool::gcview
