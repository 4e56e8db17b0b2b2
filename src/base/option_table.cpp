// options.def as a table: values are parsed, checked, stored and printed by name.
#include "base/option_table.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <vector>

#include "base/check.h"
#include "base/format.h"
#include "base/mutex.h"
#include "base/options.h"
#include "base/system.h"
#include "base/text.h"

namespace dewar {

namespace {

constexpr Options kDefaults;
constexpr Options::Flag kOn = true;
constexpr Options::Flag kOff = false;

constexpr OptionRow fixed_flag(std::string_view name, const Options::Flag& value, std::string_view help) {
  return {name, OptionType::Flag, &value, OptionOrigin::Default, help};
}

constinit OptionRow rows[] = {
#define OPTION(type, name, initial, help) {#name, OptionType::type, &options.name, OptionOrigin::Default, help},
#include "base/options.def"
#undef OPTION
    fixed_flag("UseCompressedOops", kOn, "References are 32 bits wide"),
    fixed_flag("UseCompressedClassPointers", kOn, "A header names its class in under 32 bits"),
    fixed_flag("CompactStrings", kOn, "Latin-1 strings take a byte for each character"),
    fixed_flag("UseShenandoahGC", kOff, "Not implemented"),
    fixed_flag("UseZGC", kOff, "Not implemented"),
};

// The default of each row of options.def; those rows come first.
constexpr const void* kDefaultValues[] = {
#define OPTION(type, name, initial, help) &kDefaults.name,
#include "base/options.def"
#undef OPTION
};
constexpr std::span<OptionRow> kOwnRows(rows, std::size(kDefaultValues));

struct Range {
  const void* option;
  int64_t least;
  int64_t most;
};
constexpr Range kRanges[] = {
#define OPTION(type, name, initial, help)
#define RANGE(name, least, most) {&options.name, least, most},
#include "base/options.def"
#undef OPTION
};

// HotSpot's names for the types, in the order of OptionType. Programs parse -XX:+PrintFlagsFinal.
constexpr std::string_view kTypeNames[] = {"bool", "intx", "size_t", "double", "ccstr"};
constexpr std::string_view kOriginNames[] = {"default",   "command line", "environment",
                                             "ergonomic", "management",   "attach"};

// These are read only by a Running thread, with no safepoint meanwhile.
constexpr std::string_view kManageable = "HeapDumpGzipLevel HeapDumpOnOutOfMemoryError HeapDumpPath";

std::string_view type_name(const OptionRow& row) { return kTypeNames[static_cast<size_t>(row.type)]; }

std::optional<int64_t> parse_integer(std::string_view text) {
  const bool negative = take_prefix(text, "-");
  const auto size = parse_size(text);
  if (!size || *size > INT64_MAX) return std::nullopt;
  return negative ? -static_cast<int64_t>(*size) : static_cast<int64_t>(*size);
}

std::string value_text(OptionType type, const void* value) {
  switch (type) {
    case OptionType::Flag: return format("{}", *static_cast<const Options::Flag*>(value));
    case OptionType::Integer: return format("{}", *static_cast<const Options::Integer*>(value));
    case OptionType::Size: return format("{}", *static_cast<const Options::Size*>(value));
    case OptionType::Decimal: return format("{:f}", *static_cast<const Options::Decimal*>(value));
    case OptionType::Text: return std::string(*static_cast<const Options::Text*>(value));
  }
  fatal("unknown option type");
}

std::string improperly_specified(const OptionSetting& setting) {
  return format("Improperly specified VM option '{}'", setting.text);
}

// The rows of options.def point into `options`, which is writable.
template <typename T>
T& value_of(const OptionRow& row) {
  return *static_cast<T*>(const_cast<void*>(row.value));
}

template <typename T>
OptionResult store_number(const OptionRow& row, const OptionSetting& setting, T number) {
  const auto* range = std::ranges::find(kRanges, row.value, &Range::option);
  if (range != std::end(kRanges) && (number < static_cast<T>(range->least) || number > static_cast<T>(range->most))) {
    return std::unexpected(format("{} {}={} is outside the allowed range [ {} ... {} ]\n{}", type_name(row), row.name,
                                  value_text(row.type, &number), range->least, range->most,
                                  improperly_specified(setting)));
  }
  value_of<T>(row) = number;
  return {};
}

// The syntax has been checked.
OptionResult store(const OptionRow& row, const OptionSetting& setting) {
  const std::string_view text = setting.value.value_or("");
  switch (row.type) {
    case OptionType::Integer: return store_number(row, setting, parse_integer(text).value_or(0));
    case OptionType::Size: return store_number(row, setting, parse_size(text).value_or(0));
    case OptionType::Decimal: return store_number(row, setting, parse_decimal(text).value_or(0));
    case OptionType::Flag: value_of<Options::Flag>(row) = setting.sign == true; break;
    case OptionType::Text: value_of<Options::Text>(row) = *new std::string(text); break;  // Lives as long as the VM.
  }
  return {};
}

std::vector<OptionRow> sorted_rows() {
  const auto unsorted = option_rows();
  std::vector<OptionRow> sorted(unsorted.begin(), unsorted.end());
  std::ranges::sort(sorted, {}, &OptionRow::name);
  return sorted;
}

}  // namespace

OptionSetting::OptionSetting(std::string_view setting) : text(setting) {
  if (take_prefix(text, "+")) {
    sign = true;
  } else if (take_prefix(text, "-")) {
    sign = false;
  }
  std::string_view rest = text;
  name = take_until(rest, '=');
  if (name.size() == text.size()) return;
  value = rest;
  if (name.ends_with(':')) name.remove_suffix(1);  // `Name:=value` is `Name=value`.
}

OptionResult OptionSetting::check_syntax(OptionType type) const {
  const bool is_flag = type == OptionType::Flag;
  if (is_flag && !sign) return std::unexpected(format("Missing +/- setting for VM option '{}'", text));
  if (!is_flag && sign) return std::unexpected(format("Unexpected +/- setting in VM option '{}'", text));
  const bool is_valid = value ? type == OptionType::Text || (type == OptionType::Integer && parse_integer(*value)) ||
                                    (type == OptionType::Size && parse_size(*value)) ||
                                    (type == OptionType::Decimal && parse_decimal(*value))
                              : is_flag;
  if (!is_valid) return std::unexpected(improperly_specified(*this));
  return {};
}

std::optional<double> parse_decimal(std::string_view text) {
  double value = 0;
  const auto [rest, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc{} || rest != text.end() || !std::isfinite(value)) return std::nullopt;
  return value;
}

void reset_options() {
  options = kDefaults;
  for (OptionRow& row : kOwnRows) row.origin = OptionOrigin::Default;
}

bool is_own_option(std::string_view name) {
  return std::ranges::find(kOwnRows, name, &OptionRow::name) != kOwnRows.end();
}

bool is_option_given(const void* value) {
  const OptionOrigin origin = std::ranges::find(kOwnRows, value, &OptionRow::value)->origin;
  return origin != OptionOrigin::Default && origin != OptionOrigin::Ergonomic;
}

OptionResult set_own_option(const OptionSetting& setting, OptionOrigin origin) {
  const auto row = std::ranges::find(kOwnRows, setting.name, &OptionRow::name);
  CHECK(row != kOwnRows.end());
  OptionResult result = setting.check_syntax(row->type);
  if (result) result = store(*row, setting);
  if (result) row->origin = origin;
  return result;
}

void warn_about_option(std::string_view message) { write_error(format("Dewar warning: {}\n", message)); }

std::unexpected<std::string> not_implemented(std::string_view option) {
  return std::unexpected(format("Dewar does not implement the option {}", option));
}

std::span<const OptionRow> option_rows() {
  static Mutex lock;
  const Locked locked(lock);
  // The VM writes what it chooses straight into `options`.
  for (size_t index = 0; index < kOwnRows.size(); ++index) {
    OptionRow& row = rows[index];
    if (row.origin != OptionOrigin::Default) continue;
    if (value_text(row.type, row.value) != value_text(row.type, kDefaultValues[index])) {
      row.origin = OptionOrigin::Ergonomic;
    }
  }
  return rows;
}

const OptionRow* find_option(std::string_view name) {
  const auto all = option_rows();
  const auto found = std::ranges::find(all, name, &OptionRow::name);
  return found != all.end() ? &*found : nullptr;
}

bool is_manageable(const OptionRow& row) { return list_contains(kManageable, ' ', row.name); }

OptionResult change_option(std::string_view name, std::string_view value, OptionOrigin origin) {
  const OptionRow* row = find_option(name);
  if (row == nullptr) return std::unexpected(format("flag {} does not exist", name));
  if (!is_manageable(*row)) return std::unexpected(format("flag '{}' cannot be changed", name));
  if (row->type != OptionType::Flag) return set_own_option(OptionSetting(format("{}={}", name, value)), origin);
  const bool is_on = value == "1" || value == "true";
  if (!is_on && value != "0" && value != "false") {
    return std::unexpected(format("flag '{}' takes 1, 0, true or false", name));
  }
  return set_own_option(OptionSetting(format("{}{}", is_on ? '+' : '-', name)), origin);
}

std::string as_argument(const OptionRow& row) {
  const std::string value = value_text(row.type, row.value);
  return row.type == OptionType::Flag ? format("-XX:{}{}", value == "true" ? '+' : '-', row.name)
                                      : format("-XX:{}={}", row.name, value);
}

std::string line_of_chosen_options() {
  std::string line;
  for (const OptionRow& row : sorted_rows()) {
    if (row.origin != OptionOrigin::Default) line += as_argument(row) + ' ';
  }
  return line + '\n';
}

std::string table_of_all_options() {
  std::string table = "[Global flags]\n";
  for (const OptionRow& row : sorted_rows()) {
    table += format("{:>9} {:<40} = {:<30} {:>20} {{{}}}\n", type_name(row), row.name, value_text(row.type, row.value),
                    is_manageable(row) ? "{manageable}" : "{product}", kOriginNames[static_cast<size_t>(row.origin)]);
  }
  return table;
}

void print_requested_flags() {
  if (options.PrintCommandLineFlags) write_output(line_of_chosen_options());
  if (options.PrintFlagsFinal) write_output(table_of_all_options());
}

}  // namespace dewar
