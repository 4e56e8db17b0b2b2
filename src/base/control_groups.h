// The limits that Linux control groups, version 1 or 2, put on a process.
#pragma once

#include <climits>
#include <cstdint>
#include <string_view>

namespace dewar {

struct GroupLimits {
  uint64_t memory_bytes = UINT64_MAX;
  int processors = INT_MAX;  // The CPU quota, rounded up.
};

// `membership` is the text of /proc/PID/cgroup, and `mount` is where the hierarchies are mounted. The tightest limit of
// a group and its ancestors counts.
GroupLimits read_group_limits(std::string_view membership, std::string_view mount);

}  // namespace dewar
