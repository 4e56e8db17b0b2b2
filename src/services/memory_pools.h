// The VM's memory as monitoring tools see it: named pools, and the managers that look after them.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "gc/heap.h"

namespace dewar {

// Keeps the rules of java.lang.management.MemoryUsage: used <= committed <= maximum.
struct MemoryUsage {
  static constexpr int64_t kUndefined = -1;
  int64_t initial, used, committed, maximum;
};

struct MemoryPool {
  std::string_view name;
  bool is_heap;
  MemoryUsage current;
  MemoryUsage peak;  // Outside the heap: the highest that has been asked for.
  std::optional<MemoryUsage> after_collection;
};

struct MemoryManager {
  std::string_view name;
  std::vector<std::string_view> pools;
  std::optional<CollectorUsage> collector;
};

std::vector<MemoryPool> memory_pools();
std::vector<MemoryManager> memory_managers();
MemoryUsage heap_usage();
MemoryUsage non_heap_usage();

}  // namespace dewar
