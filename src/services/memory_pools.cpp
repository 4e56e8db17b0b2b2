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

constexpr size_t kMostPools = 16;

int64_t peaks[kMostPools];

// The figures are read while others allocate, so they may disagree a little. A `maximum` of 0 is none.
MemoryUsage consistent_usage(size_t initial, size_t used, size_t committed, size_t maximum) {
  committed = std::max(committed, used);
  return {static_cast<int64_t>(initial), static_cast<int64_t>(used), static_cast<int64_t>(committed),
          maximum == 0 ? MemoryUsage::kUndefined : static_cast<int64_t>(std::max(maximum, committed))};
}

MemoryPool heap_pool(const PoolUsage& pool) {
  const auto with = [&](size_t used) { return consistent_usage(pool.initial, used, pool.committed, pool.maximum); };
  return {pool.name, pool.kind, with(pool.used), {}, with(pool.used_after_collection)};
}

MemoryPool code_pool() {
  const CompilerUsage usage = compiler_usage();
  return {kCodePool, PoolKind::Code,
          consistent_usage(0, usage.code_bytes_used, usage.code_bytes_committed, options.ReservedCodeCacheSize)};
}

MemoryPool metadata_pool() {
  const size_t bytes = metadata_bytes();
  return {kMetadataPool, PoolKind::Metadata, consistent_usage(0, bytes, bytes, options.MaxMetaspaceSize)};
}

MemoryUsage raise_peak(int64_t& peak, const MemoryUsage& now) {
  int64_t highest = load_relaxed(peak);
  while (highest < now.used && !compare_exchange(peak, highest, now.used)) {
  }
  return consistent_usage(now.initial, std::max(highest, now.used), now.committed, std::max<int64_t>(now.maximum, 0));
}

}  // namespace

MemoryUsage& MemoryUsage::operator+=(const MemoryUsage& other) {
  const bool is_bounded = maximum != kUndefined && other.maximum != kUndefined;
  return *this = {initial + other.initial, used + other.used, committed + other.committed,
                  is_bounded ? maximum + other.maximum : kUndefined};
}

bool MemoryManager::manages(std::string_view pool) const { return std::ranges::count(pools, pool) != 0; }

std::vector<MemoryPool> memory_pools() {
  std::vector<MemoryPool> pools{code_pool(), metadata_pool()};
  for (size_t index = 0; index < heap::pool_count(); ++index) pools.push_back(heap_pool(heap::pool_usage(index)));
  CHECK(pools.size() <= kMostPools);
  for (int64_t* peak = peaks; MemoryPool & pool : pools) pool.peak = raise_peak(*peak++, pool.current);
  return pools;
}

void reset_peak_usage(size_t pool) { store_relaxed(peaks[pool], memory_pools()[pool].current.used); }

std::vector<MemoryManager> memory_managers() {
  std::vector<MemoryManager> managers{{"CodeCacheManager", {kCodePool}}, {"Metaspace Manager", {kMetadataPool}}};
  const std::vector<MemoryPool> pools = memory_pools();
  for (size_t index = 0; index < heap::collector_count(); ++index) {
    const CollectorUsage collector = heap::collector_usage(index);
    managers.push_back({.name = collector.name, .collector = collector});
    for (const MemoryPool& pool : pools) {
      if (collector.may_collect_old ? pool.is_heap() : pool.is_young()) managers.back().pools.push_back(pool.name);
    }
  }
  return managers;
}

int32_t collector_thread_count() { return static_cast<int32_t>(heap::worker_count()); }

MemoryUsage heap_usage() {
  return consistent_usage(options.InitialHeapSize, heap::used_bytes(), heap::committed_bytes(), heap::maximum_bytes());
}

MemoryUsage non_heap_usage() { return code_pool().current += metadata_pool().current; }

}  // namespace dewar
