// The VM's command line: sets `options` and the log, and collects what the class library asks for later.
#pragma once

#include <expected>
#include <span>
#include <string>
#include <string_view>
#include <vector>
#include "base/option_table.h"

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

}  // namespace dewar
