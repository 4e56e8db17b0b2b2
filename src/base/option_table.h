// The -XX options as a table: finding, setting and printing them by name.
#pragma once

#include <cstdint>
#include <expected>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace dewar {

enum class OptionOrigin : uint8_t { Default, CommandLine, Environment, Ergonomic, Management, Attach };
enum class OptionType : uint8_t { Flag, Integer, Size, Decimal, Text };

// A row of options.def, or a HotSpot option that programs query and that has one fixed, true value here
// (UseCompressedOops, ObjectAlignmentInBytes...).
struct OptionRow {
  std::string_view name;
  OptionType type;
  const void* value;  // Points to the matching Options:: type.
  OptionOrigin origin;
  std::string_view help;
};

std::span<const OptionRow> option_rows();
const OptionRow* find_option(std::string_view name);  // Null if there is none.
// Whether a tool may change it while the VM runs.
bool is_manageable(const OptionRow& row);
// Inside a pause. A flag's value is "true", "false", "1" or "0".
std::expected<void, std::string> change_option(std::string_view name, std::string_view value, OptionOrigin origin);

std::string as_argument(const OptionRow& row);  // "-XX:+Name", "-XX:Name=value"
std::string line_of_chosen_options();
std::string table_of_all_options();
// Acts on -XX:+PrintFlagsFinal and -XX:+PrintCommandLineFlags; call it once the heap is sized.
void print_requested_flags();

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
