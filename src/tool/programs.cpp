#include "tool/programs.h"

#include <unistd.h>

#include <climits>
#include <csignal>
#include <cstring>

#include "base/children.h"
#include "base/format.h"

namespace dewar::tool {

std::string own_home() {
  char buffer[PATH_MAX] = {};
  std::string_view path = readlink("/proc/self/exe", buffer, sizeof buffer - 1) > 0 ? buffer : "";
  for (int level = 0; level < 2; ++level) path = path.substr(0, path.rfind('/'));
  return std::string(path);
}

int run_program(const std::vector<std::string>& words) {
  static pid_t child = 0;
  const auto started = start_child(words);
  if (!started) return complain(format("cannot run {}: {}", words[0], std::strerror(started.error())), 127);
  child = *started;
  for (const int number : {SIGINT, SIGTERM, SIGHUP})
    static_cast<void>(signal(number, [](int caught) { kill(child, caught); }));
  const int status = await_child(child);
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) static_cast<void>(signal(number, SIG_DFL));
  return status;
}

int run_java(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), own_home() + "/bin/java");
  return run_program(arguments);
}

}  // namespace dewar::tool
