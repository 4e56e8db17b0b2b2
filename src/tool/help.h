// What the table of commands says to a reader, and to a shell.
#pragma once

#include "tool/command.h"

namespace dewar::tool {

// `path` is the words that lead to the command, such as "dewar cache list".
std::string help_for(const Command& command, const std::string& path);
// In roff. The root's page names its parts; any other's describes them.
std::string manual_page(const Command& command, const std::string& path);
std::string bash_completion(const Command& root);

}  // namespace dewar::tool
