// Printing and leaving, through the hooks that a program which embeds the VM may give.
#pragma once

#include <cstdarg>
#include <cstdio>
#include <string_view>

namespace dewar {

struct Thread;

struct ProcessHooks {
  int (*vfprintf)(FILE* stream, const char* format, va_list arguments);
  void (*exit)(int status);
  void (*abort)();
};

// Set before the VM boots.
extern ProcessHooks process_hooks;

void print_output(std::string_view text);
void print_error(std::string_view text);

void run_abort_hook();
// Runtime.halt(). Called Running.
[[noreturn]] void halt(Thread& thread, int status);

}  // namespace dewar
