// Gathers the VM's arguments from the environment, the creator of the VM and the files that those name.
#pragma once

#include "base/arguments.h"

namespace dewar {

struct Argument {
  std::string text;
  OptionOrigin origin;
};

// In the order in which they take effect: -XX:Flags=FILE, JAVA_TOOL_OPTIONS, `words`, _JAVA_OPTIONS. The words of a
// -XX:VMOptionsFile=FILE stand in its place.
std::expected<std::vector<Argument>, std::string> gather_arguments(std::span<const std::string_view> words);

}  // namespace dewar
