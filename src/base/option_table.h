// Setting -XX options by name. Only the argument parser uses this.
#pragma once

#include <optional>

#include "base/arguments.h"

namespace dewar {

using OptionResult = std::expected<void, std::string>;

// What follows "-XX:": `+Name`, `-Name` or `Name=value`.
struct OptionSetting {
  explicit OptionSetting(std::string_view setting);

  // Whether the setting has the form, and its value the syntax, that an option of this type takes.
  [[nodiscard]] OptionResult check_syntax(OptionType type) const;

  std::string_view text;  // All but the sign, as error messages quote it.
  std::string_view name;
  std::optional<bool> sign;
  std::optional<std::string_view> value;
};

std::optional<double> parse_decimal(std::string_view text);

void reset_options();
// Whether options.def has a row of this name.
bool is_own_option(std::string_view name);
// `value` is a member of `options`.
bool is_option_given(const void* value);
OptionResult set_own_option(const OptionSetting& setting, OptionOrigin origin);

// Prints one line on standard error.
void warn_about_option(std::string_view message);
// The refusal of an option whose effect a program may need.
std::unexpected<std::string> not_implemented(std::string_view option);

}  // namespace dewar
