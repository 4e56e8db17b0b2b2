// Reads control group limits; see cgroups(7) and the kernel's admin-guide/cgroup-v2.
#include "base/control_groups.h"

#include <algorithm>

#include "base/files.h"
#include "base/format.h"
#include "base/function_ref.h"
#include "base/text.h"

namespace dewar {
namespace {

// A container often sees its own group mounted as the root, under a path that names it from the host's root. The
// deeper directories then do not exist, and the walk finds the limits at its last step.
void for_group_and_ancestors(std::string_view mount, std::string_view path,
                             FunctionRef<void(const std::string& directory)> visit) {
  if (path.ends_with('/')) path.remove_suffix(1);
  for (;; path = path.substr(0, path.rfind('/'))) {
    visit(format("{}{}/", mount, path));
    if (!path.contains('/')) return;
  }
}

std::string first_line(const std::string& path) {
  const std::string text = read_text_file(path).value_or("");
  return text.substr(0, text.find('\n'));
}

// "No limit" is spelt "max" or "-1", and neither parses.
void limit_memory(GroupLimits& limits, const std::string& path) {
  limits.memory_bytes = std::min(limits.memory_bytes, parse_size(first_line(path)).value_or(UINT64_MAX));
}

void limit_processors(GroupLimits& limits, std::optional<uint64_t> quota, std::optional<uint64_t> period) {
  if (!quota || !period || *quota == 0 || *period == 0) return;
  limits.processors = static_cast<int>(std::min<uint64_t>(limits.processors, ((*quota - 1) / *period) + 1));
}

}  // namespace

GroupLimits read_group_limits(std::string_view membership, std::string_view mount) {
  GroupLimits limits;
  std::string_view unified_path;
  bool has_version_1 = false;
  while (!membership.empty()) {
    std::string_view path = take_until(membership, '\n');
    take_until(path, ':');  // The hierarchy's number.
    const std::string_view controllers = take_until(path, ':');
    if (controllers.empty()) unified_path = path;
    if (list_contains(controllers, ',', "memory")) {
      has_version_1 = true;
      for_group_and_ancestors(format("{}/memory", mount), path, [&](const std::string& directory) {
        limit_memory(limits, directory + "memory.limit_in_bytes");
      });
    }
    if (list_contains(controllers, ',', "cpu")) {
      has_version_1 = true;
      for_group_and_ancestors(format("{}/cpu", mount), path, [&](const std::string& directory) {
        const auto quota = parse_size(first_line(directory + "cpu.cfs_quota_us"));
        if (quota) limit_processors(limits, quota, parse_size(first_line(directory + "cpu.cfs_period_us")));
      });
    }
  }
  if (has_version_1) return limits;

  for_group_and_ancestors(mount, unified_path, [&](const std::string& directory) {
    limit_memory(limits, directory + "memory.max");
    const std::string line = first_line(directory + "cpu.max");
    std::string_view period = line;
    const std::string_view quota = take_until(period, ' ');
    limit_processors(limits, parse_size(quota), parse_size(period));
  });
  return limits;
}

}  // namespace dewar
