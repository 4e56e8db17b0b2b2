// One lock orders creation against the end, since a Safe thread runs on while another ends the process.
#include "services/published_files.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <vector>

#include "base/mutex.h"

namespace dewar {
namespace {

Mutex files_lock;
[[clang::no_destroy]] std::vector<std::string> paths GUARDED_BY(files_lock);
bool is_ending GUARDED_BY(files_lock) = false;
pid_t publisher = 0;

// Native code may call exit() itself, even in a child that it has forked.
void withdraw_at_exit() {
  if (getpid() == publisher) withdraw_published_files();
}

}  // namespace

bool publish_file(const std::string& path, FunctionRef<bool()> create) {
  const Locked locked(files_lock);
  if (is_ending) return false;
  if (std::exchange(publisher, getpid()) == 0) static_cast<void>(std::atexit(withdraw_at_exit));
  if (!create()) return false;
  if (std::ranges::count(paths, path) == 0) paths.push_back(path);
  return true;
}

void withdraw_published_files() {
  const Locked locked(files_lock);
  is_ending = true;
  for (const std::string& path : std::exchange(paths, {})) unlink(path.c_str());
}

}  // namespace dewar
