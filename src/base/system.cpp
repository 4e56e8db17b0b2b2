// Clocks, processors and memory on Linux.
#include "base/system.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <ctime>

#include "base/control_groups.h"
#include "base/files.h"
#include "base/options.h"
#include "base/process_hooks.h"

namespace dewar {
namespace {

int64_t read_clock(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return nanoseconds_of(now);
}

const int64_t kLoadTime = read_clock(CLOCK_MONOTONIC);

GroupLimits container_limits() {
  if (!options.UseContainerSupport) return {};
  // Every distribution and container runtime mounts them here; parsing the mount table would cost more than the rest.
  static const GroupLimits limits =
      read_group_limits(read_text_file("/proc/self/cgroup").value_or(""), "/sys/fs/cgroup");
  return limits;
}

}  // namespace

int64_t monotonic_nanoseconds() { return read_clock(CLOCK_MONOTONIC); }
int64_t thread_processor_nanoseconds() { return read_clock(CLOCK_THREAD_CPUTIME_ID); }
int64_t wall_clock_nanoseconds() { return read_clock(CLOCK_REALTIME); }
int64_t uptime_nanoseconds() { return monotonic_nanoseconds() - kLoadTime; }

int available_processors() {
  if (options.ActiveProcessorCount > 0) return static_cast<int>(options.ActiveProcessorCount);
  cpu_set_t allowed[8];  // Linux supports 8,192 processors; one set holds 1,024.
  const int count = sched_getaffinity(getpid(), sizeof allowed, allowed) == 0
                        ? CPU_COUNT_S(sizeof allowed, allowed)
                        : static_cast<int>(sysconf(_SC_NPROCESSORS_ONLN));
  return std::clamp(count, 1, container_limits().processors);
}

size_t available_memory() {
  if (options.MaxRAM != 0) return options.MaxRAM;
  return std::min(static_cast<size_t>(sysconf(_SC_PHYS_PAGES)) * kPageSize, container_limits().memory_bytes);
}

size_t core_cache_bytes() {
  const int64_t bytes = sysconf(_SC_LEVEL2_CACHE_SIZE);
  return bytes > 0 ? bytes : 512 * kKiB;  // Some hypervisors hide it.
}

void write_output(std::string_view text) { write_message(STDOUT_FILENO, text); }
void write_error(std::string_view text) { write_message(STDERR_FILENO, text); }

}  // namespace dewar
