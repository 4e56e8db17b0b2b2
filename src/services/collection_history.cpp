// Samples the pools around each collection. All of this is written inside pauses, so a Running thread may read it.
#include "services/collection_history.h"

#include <algorithm>

#include "base/system.h"
#include "runtime/service_hooks.h"
#include "runtime/threads/details.h"

namespace dewar {
namespace {

constexpr size_t kMostQueued = 4096;  // A listener that never returns loses the later ones.

[[clang::no_destroy]] std::vector<MemoryUsage> latest_usage;
[[clang::no_destroy]] std::vector<CollectionRecord> latest;  // By collector.
[[clang::no_destroy]] std::vector<CollectionRecord> queue;
std::string_view latest_cause = "No GC";
bool is_queueing = false;
Event queue_changed;

}  // namespace

void collect_for_tool(Thread& thread, std::string_view cause) {
  heap::collect_fully(thread, CollectionCause::Tool, cause);
}

void note_usage_before_collection() {
  latest_usage.clear();
  for (const MemoryPool& pool : memory_pools()) latest_usage.push_back(pool.current);
}

void note_collection() {
  const std::vector<MemoryUsage> before = latest_usage;
  note_usage_before_collection();  // Another may follow in the same pause.
  const int64_t now = uptime_nanoseconds();
  latest.resize(heap::collector_count());
  for (size_t index = 0; index < latest.size(); ++index) {
    const CollectorUsage collector = heap::collector_usage(index);
    CollectionRecord& record = latest[index];
    if (collector.collections == record.collector.collections) continue;
    const int64_t duration = collector.total_nanoseconds - record.collector.total_nanoseconds;
    latest_cause = collector.last_cause;
    record = {collector, latest_cause, now - duration, now, before, latest_usage};
    if (load_relaxed(is_queueing) && queue.size() < kMostQueued) queue.push_back(record);
  }
  if (!queue.empty()) queue_changed.signal();
}

std::optional<CollectionRecord> last_collection_by(std::string_view collector) {
  const auto found = std::ranges::find(latest, collector, [](const auto& record) { return record.collector.name; });
  return found != latest.end() ? std::optional(*found) : std::nullopt;
}

std::string_view last_collection_cause() { return latest_cause; }

void queue_collections() {
  store_relaxed(is_queueing, true);
  queue_changed.signal();
}

std::vector<CollectionRecord> await_collections(Thread& thread, int64_t deadline) {
  await(thread, queue_changed, deadline);
  return std::exchange(queue, {});
}

}  // namespace dewar
