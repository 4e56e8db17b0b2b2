// Gathers the pools from the heap, the class loaders and the compiler, under the names that tools look for.
#include "services/memory_pools.h"

#include <algorithm>

#include "base/options.h"
#include "compiler/compiler.h"
#include "runtime/classes/loaders.h"

namespace dewar {
namespace {

constexpr std::string_view kCodePool = "CodeCache";
constexpr std::string_view kMetadataPool = "Metaspace";

size_t code_peak = 0;
size_t metadata_peak = 0;

// The figures are read while others allocate, so they may disagree a little. A `maximum` of 0 is none.
MemoryUsage consistent_usage(size_t initial, size_t used, size_t committed, size_t maximum) {
  committed = std::max(committed, used);
  return {static_cast<int64_t>(initial), static_cast<int64_t>(used), static_cast<int64_t>(committed),
          maximum == 0 ? MemoryUsage::kUndefined : static_cast<int64_t>(std::max(maximum, committed))};
}

MemoryPool heap_pool(const PoolUsage& pool) {
  const auto with = [&](size_t used) { return consistent_usage(pool.initial, used, pool.committed, pool.maximum); };
  return {pool.name, true, with(pool.used), with(pool.peak_used), with(pool.used_after_collection)};
}

MemoryPool native_pool(std::string_view name, size_t used, size_t committed, size_t maximum, size_t& peak) {
  size_t highest = load_relaxed(peak);
  while (highest < used && !compare_exchange(peak, highest, used)) {
  }
  return {name, false, consistent_usage(0, used, committed, maximum),
          consistent_usage(0, std::max(highest, used), committed, maximum)};
}

MemoryPool code_pool() {
  const CompilerUsage usage = compiler_usage();
  return native_pool(kCodePool, usage.code_bytes_used, usage.code_bytes_committed, options.ReservedCodeCacheSize,
                     code_peak);
}

MemoryPool metadata_pool() {
  const size_t bytes = metadata_bytes();
  return native_pool(kMetadataPool, bytes, bytes, options.MaxMetaspaceSize, metadata_peak);
}

bool is_young(std::string_view pool) { return pool.contains("Eden") || pool.contains("Survivor"); }

}  // namespace

std::vector<MemoryPool> memory_pools() {
  std::vector<MemoryPool> pools{code_pool(), metadata_pool()};
  for (size_t index = 0; index < heap::pool_count(); ++index) pools.push_back(heap_pool(heap::pool_usage(index)));
  return pools;
}

std::vector<MemoryManager> memory_managers() {
  std::vector<MemoryManager> managers{{"CodeCacheManager", {kCodePool}}, {"Metaspace Manager", {kMetadataPool}}};
  for (size_t index = 0; index < heap::collector_count(); ++index) {
    const CollectorUsage collector = heap::collector_usage(index);
    managers.push_back({.name = collector.name, .collector = collector});
    for (size_t pool = 0; pool < heap::pool_count(); ++pool) {
      const std::string_view name = heap::pool_usage(pool).name;
      if (collector.collects_old || is_young(name)) managers.back().pools.push_back(name);
    }
  }
  return managers;
}

MemoryUsage heap_usage() {
  return consistent_usage(options.InitialHeapSize, heap::used_bytes(), heap::committed_bytes(), heap::maximum_bytes());
}

MemoryUsage non_heap_usage() {
  const MemoryUsage code = code_pool().current;
  const MemoryUsage metadata = metadata_pool().current;
  const bool is_bounded = code.maximum != MemoryUsage::kUndefined && metadata.maximum != MemoryUsage::kUndefined;
  return {0, code.used + metadata.used, code.committed + metadata.committed,
          is_bounded ? code.maximum + metadata.maximum : MemoryUsage::kUndefined};
}

}  // namespace dewar
