// What the options ask for at the first OutOfMemoryError.
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>

#include "base/children.h"
#include "base/format.h"
#include "base/options.h"
#include "base/system.h"
#include "runtime/service_hooks.h"
#include "runtime/threads/details.h"
#include "services/heap_dump/heap_dump.h"
#include "services/published_files.h"

namespace dewar {
namespace {

constexpr int kExitStatus = 3;

bool is_reported = false;

// "%p" is the process id, and "%%" a percent sign.
std::string expand(std::string_view pattern) {
  std::string text;
  for (; !pattern.empty(); pattern.remove_prefix(1)) {
    const bool is_id = pattern.starts_with("%p");
    if (is_id || pattern.starts_with("%%")) pattern.remove_prefix(1);
    text += is_id ? format("{}", getpid()) : std::string(1, pattern.front());
  }
  return text;
}

std::string dump_path() {
  const std::string name = format("java_pid{}.hprof{}", getpid(), options.HeapDumpGzipLevel != 0 ? ".gz" : "");
  std::string path = expand(options.HeapDumpPath);
  struct stat status{};
  if (!path.empty() && (stat(path.c_str(), &status) != 0 || !S_ISDIR(status.st_mode))) return path;
  return path + (path.empty() || path.ends_with('/') ? "" : "/") + name;
}

void dump(Thread& thread, std::string_view message) {
  // The collections that have just failed left only what is alive.
  const HeapDumpRequest request{dump_path(), false, static_cast<int>(options.HeapDumpGzipLevel)};
  write_output(format("java.lang.OutOfMemoryError: {}\n{}", message, announce_heap_dump(request)));
  write_output(describe_heap_dump(request, dump_heap(thread, request)));
}

void run_user_commands(Thread& thread, std::string_view message) {
  const std::string commands = expand(options.OnOutOfMemoryError);
  const BlockedRegion blocked(thread);  // The commands may well attach to this process.
  write_output(format("#\n# java.lang.OutOfMemoryError: {}\n# -XX:OnOutOfMemoryError=\"{}\"\n", message,
                      options.OnOutOfMemoryError));
  write_output(format("#   Executing /bin/sh -c \"{}\"...\n", commands));
  const auto shell = start_child({"/bin/sh", "-c", commands});
  if (!shell) return write_output(format("Could not run /bin/sh: {}\n", strerror(shell.error())));
  await_child(*shell);
}

}  // namespace

void report_out_of_memory(Thread& thread, std::string_view message) {
  const bool ends_process = options.CrashOnOutOfMemoryError || options.ExitOnOutOfMemoryError;
  if (!ends_process && !options.HeapDumpOnOutOfMemoryError && options.OnOutOfMemoryError.empty()) return;
  if (exchange(is_reported, true)) {
    // Were this thread to throw, the program might end in its own way first.
    const BlockedRegion blocked(thread);
    while (ends_process) pause();
    return;
  }
  if (options.HeapDumpOnOutOfMemoryError) dump(thread, message);
  if (!options.OnOutOfMemoryError.empty()) run_user_commands(thread, message);
  if (!ends_process) return;
  withdraw_published_files();
  write_output(format("{} due to java.lang.OutOfMemoryError: {}\n",
                      options.CrashOnOutOfMemoryError ? "Aborting" : "Terminating", message));
  if (options.CrashOnOutOfMemoryError) std::abort();
  _exit(kExitStatus);
}

}  // namespace dewar
