// Printing and leaving.
#include "jdk/boot/process.h"

#include <cstdlib>

#include "archive/cache/cache.h"
#include "base/system.h"
#include "runtime/threads/threads.h"

namespace dewar {
namespace {

void print_through_hook(FILE* stream, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  process_hooks.vfprintf(stream, format, arguments);
  va_end(arguments);
}

void print(FILE* stream, void (*write)(std::string_view), std::string_view text) {
  if (process_hooks.vfprintf != nullptr) {
    print_through_hook(stream, "%.*s", static_cast<int>(text.size()), text.data());
  } else {
    write(text);
  }
}

}  // namespace

ProcessHooks process_hooks{};

void print_output(std::string_view text) { print(stdout, write_output, text); }
void print_error(std::string_view text) { print(stderr, write_error, text); }

void run_abort_hook() {
  if (process_hooks.abort != nullptr) process_hooks.abort();
}

// Native libraries count on exit() to flush their streams and run their handlers. No Java code may run meanwhile, since
// it could call into a library that has been torn down; and of two threads that halt at once, only one gets past the
// stop.
void halt(Thread& thread, int status) {
  stop_other_threads_forever(thread);
  close_cache(thread);
  thread.become_safe();
  if (process_hooks.exit != nullptr) process_hooks.exit(status);
  std::exit(status);
}

}  // namespace dewar
