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

  MemoryUsage& operator+=(const MemoryUsage& other);
};

struct MemoryPool {
  std::string_view name;
  PoolKind kind;
  MemoryUsage current;
  MemoryUsage peak;  // The highest that memory_pools() has seen, which runs before each collection.
  std::optional<MemoryUsage> after_collection;

  [[nodiscard]] bool is_heap() const { return kind >= PoolKind::Eden; }
  [[nodiscard]] bool is_young() const { return kind == PoolKind::Eden || kind == PoolKind::Survivor; }
};

struct MemoryManager {
  std::string_view name;
  std::vector<std::string_view> pools;
  std::optional<CollectorUsage> collector;

  [[nodiscard]] bool manages(std::string_view pool) const;
};

std::vector<MemoryPool> memory_pools();
void reset_peak_usage(size_t pool);
std::vector<MemoryManager> memory_managers();
int32_t collector_thread_count();
MemoryUsage heap_usage();
MemoryUsage non_heap_usage();

}  // namespace dewar
