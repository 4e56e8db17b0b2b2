// Finds the command that the arguments name, and prints help.
#include <algorithm>
#include <string>

#include "base/format.h"
#include "base/system.h"
#include "tool/command.h"

namespace dewar::tool {
namespace {

bool asks_for_help(std::string_view word) { return word == "--help" || word == "-h" || word == "help"; }

std::string help_for(const Command& command, const std::string& path) {
  std::string text =
      format("Usage: {}{}{}\n{}\n", path, command.operands.empty() ? "" : " ", command.operands, command.summary);
  if (!command.details.empty()) text += format("\n{}", command.details);
  if (command.parts.empty()) return text;
  text += "\nCommands:\n";
  for (const Command& part : command.parts) text += format("  {:9} {}\n", part.name, part.summary);
  return text + format("\n`{} COMMAND --help` says more.\n", path);
}

int run(const Command& command, const std::string& path, Words words) {
  if (!words.empty() && asks_for_help(words[0])) {
    write_output(help_for(command, path));
    return 0;
  }
  if (command.run != nullptr) return command.run(words);
  if (words.empty()) {
    write_error(help_for(command, path));
    return kWrongUsage;
  }
  const auto part = std::ranges::find(command.parts, words[0], &Command::name);
  if (part == command.parts.end()) {
    return complain(format("there is no command `{} {}`; try `{} --help`", path, words[0], path), kWrongUsage);
  }
  return run(*part, format("{} {}", path, part->name), words.subspan(1));
}

}  // namespace

int complain(std::string_view message, int status) {
  write_error(format("dewar: {}\n", message));
  return status;
}

}  // namespace dewar::tool

int main(int count, char** arguments) {
  using namespace dewar::tool;
  const Command commands[] = {kCacheCommand};
  const Command root{.operands = "COMMAND", .summary = "Tools for the Dewar virtual machine.", .parts = commands};
  return run(root, "dewar", Words(arguments, count).subspan(std::min(count, 1)));
}
