// What a program that embeds the VM may take over: its printing, and its ways of ending the process.
#pragma once

#include <cstdarg>
#include <cstdio>
#include <string_view>

namespace dewar {

struct ProcessHooks {
  int (*vfprintf)(FILE* stream, const char* format, va_list arguments);
  void (*exit)(int status);
  void (*abort)();
};

// Set before the VM boots.
extern ProcessHooks process_hooks;

// Unbuffered. Standard output and standard error go through the hook, if there is one.
void write_message(int descriptor, std::string_view text);
// Only the first call does anything.
void run_abort_hook();

// With the exit hook, and the C library's exit handlers.
[[noreturn]] void exit_process(int status);
// These end a VM that could not start, with the abort hook and status 1. The first says why.
[[noreturn]] void fail_boot(std::string_view reason);
[[noreturn]] void give_up_boot();

}  // namespace dewar
