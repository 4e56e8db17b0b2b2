// Calling the hooks of a program that embeds the VM.
#include "base/process_hooks.h"

#include <unistd.h>

#include <cstdlib>

#include "base/atomics.h"
#include "base/files.h"
#include "base/format.h"

namespace dewar {
namespace {

void print_through_hook(FILE* stream, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  process_hooks.vfprintf(stream, format, arguments);
  va_end(arguments);
}

}  // namespace

ProcessHooks process_hooks{};

void write_message(int descriptor, std::string_view text) {
  if (process_hooks.vfprintf != nullptr && (descriptor == STDOUT_FILENO || descriptor == STDERR_FILENO)) {
    print_through_hook(descriptor == STDOUT_FILENO ? stdout : stderr, "%.*s", static_cast<int>(text.size()),
                       text.data());
  } else {
    write_fully(descriptor, text);
  }
}

void run_abort_hook() {
  static bool has_run = false;
  if (process_hooks.abort != nullptr && compare_and_set(has_run, false, true)) process_hooks.abort();
}

void exit_process(int status) {
  if (process_hooks.exit != nullptr) process_hooks.exit(status);
  std::exit(status);
}

void fail_boot(std::string_view reason) {
  write_message(STDOUT_FILENO,
                format("Error occurred during initialization of VM\n{}{}", reason, reason.ends_with('\n') ? "" : "\n"));
  give_up_boot();
}

// Other threads may be running, so no exit handler is.
void give_up_boot() {
  run_abort_hook();
  static_cast<void>(std::fflush(nullptr));
  _exit(1);
}

}  // namespace dewar
