// Finds the command that the arguments name, and prints help.
#include <algorithm>
#include <string>

#include "base/format.h"
#include "base/system.h"
#include "tool/command.h"
#include "tool/help.h"

namespace dewar::tool {
namespace {

// Words that are passed on to another program ask that program.
bool asks_for_help(const Command& command, Words words) {
  if (!words.empty() && words[0] == std::string_view("help")) return true;
  for (const std::string_view word : words) {
    if (word == "--help" || word == "-h") return true;
    const bool passes_on = command.run == nullptr || command.operands.contains("[--]");
    if (word == "--" || (passes_on && !word.starts_with('-'))) break;
  }
  return false;
}

int run(const Command& command, const std::string& path, Words words) {
  if (asks_for_help(command, words)) {
    write_output(help_for(command, path));
    return 0;
  }
  if (command.run != nullptr) {
    const auto arguments = Arguments::parse(command, path, words);
    return arguments ? command.run(*arguments) : kWrongUsage;
  }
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

const Command& root_command() {
  static const Command commands[] = {kCacheCommand,  kGcViewCommand, kLayoutCommand,    kTraceCommand,
                                     kUseJdkCommand, kManualCommand, kCompletionCommand};
  static const Command root{
      .operands = "COMMAND", .summary = "Tools for the Dewar virtual machine.", .parts = commands};
  return root;
}

}  // namespace dewar::tool

int main(int count, char** arguments) {
  using namespace dewar::tool;
  return run(root_command(), "dewar", Words(arguments, count).subspan(std::min(count, 1)));
}
