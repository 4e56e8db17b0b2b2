// The commands that serve an installation: its JDK, its manual pages and its shell completion.
#include "base/format.h"
#include "base/system.h"
#include "tool/command.h"
#include "tool/help.h"
#include "tool/programs.h"

namespace dewar::tool {
namespace {

int use_jdk(const Arguments& arguments) {
  std::vector<std::string> words{own_home() + "/lib/server/use-jdk"};
  words.insert(words.end(), arguments.operands().begin(), arguments.operands().end());
  return run_program(words);
}

int write_manual(const Arguments& arguments) {
  const std::string_view folder = arguments.operands()[0];
  int status = write_file(format("{}/dewar.1", folder), manual_page(root_command(), "dewar"));
  for (const Command& command : root_command().parts) {
    if (status != 0) break;
    status = write_file(format("{}/dewar-{}.1", folder, command.name),
                        manual_page(command, format("dewar {}", command.name)));
  }
  return status;
}

int print_completion(const Arguments& /*arguments*/) {
  write_output(bash_completion(root_command()));
  return 0;
}

}  // namespace

constexpr Command kUseJdkCommand{
    .name = "use-jdk",
    .operands = "[JDK]",
    .summary = "Choose the OpenJDK 17 whose library this Dewar runs.",
    .run = use_jdk,
    .details =
        "It links this JDK home to JDK, and makes the boot snapshot and the base cache again if need be. Without JDK,\n"
        "it follows an update of the present one.\n"};

constexpr Command kManualCommand{"manual", "FOLDER", "Write the manual pages into a folder.", write_manual};

constexpr Command kCompletionCommand{
    .name = "completion",
    .summary = "Print the script that completes these commands in bash.",
    .run = print_completion,
    .details = "The Debian package installs it. Otherwise: source <(dewar completion)\n"};

}  // namespace dewar::tool
