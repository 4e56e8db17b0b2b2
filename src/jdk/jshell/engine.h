// JShell's default engine needs a debugger in the VM that runs the snippets, so Dewar has one of its own.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace dewar {

// The class file to define instead, if this is the JDK's engine.
std::optional<std::string> replacement_for_jshell_engine(std::string_view class_name, std::string_view source);

// Whether this is the agent in the snippets' VM, which transforms nothing.
bool is_jshell_runner(std::string_view jar);

}  // namespace dewar
