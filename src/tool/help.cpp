#include "tool/help.h"

#include <algorithm>

#include "base/format.h"

namespace dewar::tool {
namespace {

std::string spelling(const Option& option) {
  return format("{}{}{}{}{}", option.alias, option.alias.empty() ? "" : ", ", option.name,
                option.value.empty() ? "" : " ", option.value);
}

std::string synopsis(const Command& command) {
  return format("{}{}{}", command.options.empty() ? "" : " [OPTIONS]", command.operands.empty() ? "" : " ",
                command.operands);
}

}  // namespace

std::string help_for(const Command& command, const std::string& path) {
  std::string text = format("Usage: {}{}\n{}\n", path, synopsis(command), command.summary);
  size_t width = 0;
  for (const Option& option : command.options) width = std::max(width, spelling(option).size());
  if (!command.options.empty()) text += "\nOptions:\n";
  for (const Option& option : command.options) text += format("  {:{}}  {}\n", spelling(option), width, option.summary);
  if (!command.details.empty()) text += format("\n{}", command.details);
  if (command.parts.empty()) return text;
  text += "\nCommands:\n";
  for (const Command& part : command.parts) text += format("  {:10} {}\n", part.name, part.summary);
  return text + format("\n`{} COMMAND --help` says more.\n", path);
}

}  // namespace dewar::tool
