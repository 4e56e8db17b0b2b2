// What the table of commands says to a reader.
#pragma once

#include "tool/command.h"

namespace dewar::tool {

// `path` is the words that lead to the command, such as "dewar cache list".
std::string help_for(const Command& command, const std::string& path);

}  // namespace dewar::tool
