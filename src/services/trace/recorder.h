// Records the program's steps for `dewar trace`. See docs/trace.md.
#pragma once

#include <expected>
#include <string>

namespace dewar::trace {

// Opens -XX:TraceFile, before any method is translated. The error is the text to print.
std::expected<void, std::string> begin_recording();

}  // namespace dewar::trace
