// Running other programs, Dewar's own `java` among them.
#pragma once

#include "tool/command.h"

namespace dewar::tool {

// The JDK home whose bin/ holds this program.
std::string own_home();

// Waits for the program, and gives its status as a shell would. A signal that asks us to end goes to the program.
int run_program(const std::vector<std::string>& words);
int run_java(std::vector<std::string> arguments);

}  // namespace dewar::tool
