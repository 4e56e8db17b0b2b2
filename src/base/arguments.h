// The VM's command line: sets `options` and the log, and collects what the class library asks for later.
#pragma once

#include <expected>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace dewar {

struct Property {
  std::string key;
  std::string value;
};

struct AssertionRule {
  std::string name;  // Dotted. Empty, with `is_package`, is the unnamed package.
  bool is_package = false;
  bool enabled = false;
};

struct PatchedModule {
  std::string module;
  std::string path;
};

struct Arguments {
  std::vector<std::string> given;    // What RuntimeMXBean.getInputArguments() shows.
  std::vector<Property> properties;  // -D, and module options as jdk.module.*; one entry a key.
  std::string boot_class_path_append;
  std::vector<PatchedModule> patched_modules;
  std::vector<AssertionRule> assertion_rules;  // In command-line order.
  bool user_assertions = false;
  bool system_assertions = false;
};

extern Arguments vm_arguments;

std::string_view given_property(std::string_view key);  // Empty if it was not given.

// Reads JAVA_TOOL_OPTIONS, then `words`, then _JAVA_OPTIONS. The error is the text to print.
std::expected<void, std::string> parse_arguments(std::span<const std::string_view> words, bool ignore_unrecognized);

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

}  // namespace dewar
