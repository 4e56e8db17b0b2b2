// Forks the writer and cuts it loose from the program.
#include "archive/cache/writer.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>

#include "archive/location.h"
#include "base/log.h"
#include "base/mutex.h"
#include "base/sizes.h"
#include "base/virtual_memory.h"

namespace dewar {
namespace {

constexpr size_t kStackBytes = 16 * kMiB;  // The writer compiles on it.
constexpr unsigned kLongestLifeSeconds = 600;
constexpr int kLockNumber = STDERR_FILENO + 1;

// A process that adopts orphans, such as the first in a container, gets the writer back as its child.
pid_t adopted_writer = 0;

// Runs `body` in a child that sends no SIGCHLD and that an ordinary wait() does not see. The child shares our memory,
// and this thread sleeps meanwhile, so `body` may call fork(): the address space is copied once, and the C library
// leaves malloc usable in the copy. No signal handler runs in the child.
bool run_in_silent_child(FunctionRef<bool()> body) {
  void* stack = map_memory(kStackBytes);
  if (stack == nullptr) return false;
  sigset_t all;
  sigset_t previous;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &previous);
  const auto enter = [](void* argument) { return (*static_cast<FunctionRef<bool()>*>(argument))() ? 0 : 1; };
  const pid_t child = clone(enter, static_cast<char*>(stack) + kStackBytes, CLONE_VM | CLONE_VFORK, &body);
  int status = -1;
  if (child > 0) TEMP_FAILURE_RETRY(waitpid(child, &status, __WCLONE));
  pthread_sigmask(SIG_SETMASK, &previous, nullptr);
  unmap_memory(stack, kStackBytes);
  return status == 0;
}

void unblock_signals() {
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
}

// Keeps only the lock, as kLockNumber.
bool drop_descriptors(int lock) {
  if (dup2(lock, kLockNumber) < 0) return false;
  closefrom(kLockNumber + 1);
  for (int number = 0; number < kLockNumber; ++number) close(number);
  // A stray message must not land in a file that the writer opens.
  return open("/dev/null", O_RDWR) == 0 && dup(0) == 1 && dup(0) == 2;
}

void become_background_writer() {
  prctl(PR_SET_NAME, "dewar-writer");
  // If memory runs out, this process is the one to go.
  write_fully(Descriptor(open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC)).number(), "1000");
  prctl(PR_SET_DUMPABLE, 0);
  const rlimit no_core{};
  setrlimit(RLIMIT_CORE, &no_core);
  for (int number = 1; number < NSIG; ++number) static_cast<void>(signal(number, SIG_DFL));
  static_cast<void>(signal(SIGXFSZ, SIG_IGN));
  unblock_signals();
  std::ranges::fill(log_levels, LogLevel::Off);
  // From ioprio_set(2). Some releases of <linux/ioprio.h> name a parameter `class`, so C++ cannot include it.
  constexpr int kWhoIsProcess = 1, kIdlePriority = 3 << 13;
  syscall(SYS_ioprio_set, kWhoIsProcess, 0, kIdlePriority);
}

// Parent and child both call this, because either may run first.
void yield_to_everything(pid_t process) {
  setpriority(PRIO_PROCESS, process, PRIO_MAX - 1);
  const sched_param parameters{};
  sched_setscheduler(process, SCHED_IDLE, &parameters);
}

[[noreturn]] void work_and_exit(FunctionRef<void()> work) {
  exit_at_any_held_mutex();
  work();
  _exit(0);
}

Descriptor open_lock(const std::string& folder) {
  return Descriptor(open((folder + "/lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, S_IRUSR | S_IWUSR));
}

bool take_lock(int lock, WhenBusy when_busy) {
  return TEMP_FAILURE_RETRY(flock(lock, when_busy == WhenBusy::Wait ? LOCK_EX : LOCK_EX | LOCK_NB)) == 0;
}

// The one place in which a writer may wait for the lock, since each holds the memory of a program that has ended. It is
// a lock of another kind on the same open file, and so passes to a fork likewise.
bool set_waiting_place(int lock, int16_t type) {
  struct flock whole_file{.l_type = type, .l_whence = SEEK_SET};
  return fcntl(lock, F_OFD_SETLK, &whole_file) == 0;
}

}  // namespace

Descriptor lock_cache_folder(const std::string& folder, WhenBusy when_busy) {
  Descriptor lock = open_lock(folder);
  return lock && take_lock(lock.number(), when_busy) ? std::move(lock) : Descriptor();
}

bool run_in_background_writer(FunctionRef<void()> work, WhenBusy when_busy) {
  if (adopted_writer > 0 && waitpid(adopted_writer, nullptr, WNOHANG) != 0) adopted_writer = 0;
  const auto folder = user_cache_folder(FolderUse::Write);
  if (!folder || access(folder->c_str(), W_OK) != 0) return false;
  const Descriptor lock = open_lock(*folder);
  if (!lock) return false;
  const bool must_wait = !take_lock(lock.number(), WhenBusy::GiveUp);
  if (must_wait && (when_busy == WhenBusy::GiveUp || !set_waiting_place(lock.number(), F_WRLCK))) return false;
  pid_t writer = -1;
  const bool is_started = run_in_silent_child([&] {
    // Before the fork, so that no pipe or socket stays open for even a moment after the program has closed it.
    if (!drop_descriptors(lock.number()) || setsid() < 0 || chdir("/") != 0) return false;
    writer = fork();
    if (writer < 0) return false;
    yield_to_everything(writer);
    if (writer > 0) return true;
    become_background_writer();
    alarm(kLongestLifeSeconds);
    if (must_wait && (!take_lock(kLockNumber, WhenBusy::Wait) || !set_waiting_place(kLockNumber, F_UNLCK))) _exit(1);
    work_and_exit(work);
  });
  if (is_started && waitpid(writer, nullptr, WNOHANG) == 0) adopted_writer = writer;
  return is_started;
}

bool run_in_awaited_writer(FunctionRef<void()> work) {
  return run_in_silent_child([&] {
    static_cast<void>(signal(SIGCHLD, SIG_DFL));  // Were it ignored, there would be no status to wait for.
    const pid_t writer = fork();
    if (writer == 0) {
      unblock_signals();
      work_and_exit(work);
    }
    int status = -1;
    return writer > 0 && waitpid(writer, &status, 0) == writer && status == 0;
  });
}

}  // namespace dewar
