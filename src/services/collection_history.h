// What single collections did, for GcInfo, notifications and jstat.
#pragma once

#include "services/memory_pools.h"

namespace dewar {

struct Thread;

struct CollectionRecord {
  CollectorUsage collector;  // Just after it, so `collections` is its number.
  std::string_view cause;
  int64_t start, end;                      // Uptime, in nanoseconds.
  std::vector<MemoryUsage> before, after;  // In the order of memory_pools().
};

// A full collection, even under -XX:+DisableExplicitGC.
void collect_for_tool(Thread& thread, std::string_view cause);

// These two are called Running.
std::optional<CollectionRecord> last_collection_by(std::string_view collector);
std::string_view last_collection_cause();

// For one consumer. From the first call of `queue_collections`, which also ends a wait, every collection is queued.
void queue_collections();
std::vector<CollectionRecord> await_collections(Thread& thread, int64_t deadline);

}  // namespace dewar
