// The `dewar` program is a tree of commands. Each has a row in its parent's table, which also makes the help.
#pragma once

#include <span>
#include <string_view>

namespace dewar::tool {

using Words = std::span<char* const>;  // A null follows the last.

struct Command {
  std::string_view name;
  std::string_view operands;
  std::string_view summary;
  int (*run)(Words words) = nullptr;  // Gives the exit status. Null for a group.
  std::span<const Command> parts;
  std::string_view details;
};

inline constexpr int kFailure = 1, kWrongUsage = 2;

// Prints the message to standard error, and returns the status.
int complain(std::string_view message, int status = kFailure);

extern const Command kCacheCommand;

}  // namespace dewar::tool
