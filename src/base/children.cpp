#include "base/children.h"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>

namespace dewar {
namespace {

std::vector<char*> pointers_to(Texts& texts) {
  std::vector<char*> pointers(texts.size() + 1);
  for (size_t index = 0; index < texts.size(); ++index) pointers[index] = texts[index].data();
  return pointers;
}

}  // namespace

std::expected<pid_t, int> start_child(Texts words, std::optional<Texts> environment) {
  pid_t child = 0;
  const int error = posix_spawnp(&child, words[0].c_str(), nullptr, nullptr, pointers_to(words).data(),
                                 environment ? pointers_to(*environment).data() : environ);
  if (error != 0) return std::unexpected(error);
  return child;
}

int await_child(pid_t child) {
  int status = 0;
  if (TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) != child) return 127;
  return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

}  // namespace dewar
