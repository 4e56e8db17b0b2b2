#include "tool/programs.h"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <csignal>
#include <cstring>

#include "base/format.h"

namespace dewar::tool {

std::string own_home() {
  char buffer[PATH_MAX] = {};
  std::string_view path = readlink("/proc/self/exe", buffer, sizeof buffer - 1) > 0 ? buffer : "";
  for (int level = 0; level < 2; ++level) path = path.substr(0, path.rfind('/'));
  return std::string(path);
}

int run_program(Words words) {
  static pid_t child = 0;
  if (const int error = posix_spawnp(&child, words[0], nullptr, nullptr, words.data(), environ)) {
    return complain(format("cannot run {}: {}", words[0], std::strerror(error)), 127);
  }
  for (const int number : {SIGINT, SIGTERM, SIGHUP})
    static_cast<void>(signal(number, [](int caught) { kill(child, caught); }));
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) static_cast<void>(signal(number, SIG_DFL));
  return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

int run_program(std::vector<std::string> arguments) {
  std::vector<char*> words(arguments.size() + 1);
  for (size_t index = 0; index < arguments.size(); ++index) words[index] = arguments[index].data();
  return run_program(Words(words).first(arguments.size()));
}

int run_java(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), own_home() + "/bin/java");
  return run_program(std::move(arguments));
}

}  // namespace dewar::tool
