// What the VM says when it, or a native library, crashes.
#pragma once

#include <csignal>

namespace dewar {

// Dewar's own version, such as "0.1.0".
const char* dewar_version();

// From a signal handler. Writes the report to standard error, then ends the process with SIGABRT.
[[noreturn]] void report_crash(int signal, const siginfo_t& info, void* context);

}  // namespace dewar
