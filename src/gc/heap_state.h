// What the files that implement gc/heap.h share.
#pragma once

#include "base/stress.h"
#include "gc/collector.h"
#include "gc/pause_log.h"

namespace dewar::heap {

using gc::Collection;

struct Heap {
  Host& host;
  gc::Collector& collector;
  gc::PauseLog log;

  // Guards allocation from the collector, and the stress state. Nothing stops for a pause while it holds this.
  Mutex lock;
  StressSchedule stress;
  size_t bytes_until_stress = 0;
  uint64_t stress_collections = 0;

  // Written inside pauses.
  CollectorUsage young{};
  CollectorUsage full{};
  CollectorUsage cycles{};
  uint64_t collections = 0;  // Those that emptied Eden.
  int64_t last_full_end = 0;
  std::array<size_t, gc::kPoolCount> used_after_collection{};
  bool is_verified = false;                                                               // And unchanged since.
  std::array<uint8_t, std::to_underlying(Collection::Remark) + 1> checked_collections{};  // By kind.
  bool has_background_thread = false;
  uint32_t summons = 0;  // The background thread sleeps on this.
  uint32_t cycles_started = 0;
  uint32_t cycles_ended = 0;  // Also by the background thread. Those who wait for a cycle sleep on this.
};

inline constinit Heap* the_heap = nullptr;

// All of these are called inside a pause.

// In collections.cpp. Also does whatever the collector says must follow.
void collect(Heap& heap, Collection kind, CollectionCause cause, size_t waiting, std::string_view stated_cause = {});
// Tries ever costlier collections; false if none leaves room.
bool make_room(Heap& heap, size_t bytes, size_t spared);

// In background.cpp. Starts or wakes the thread, if the pause has left work for it.
void call_background_thread(Heap& heap, const gc::Pause& pause, size_t used_before);

// In usage.cpp. After each pause.
void count_pause(Heap& heap, const gc::Pause& pause);

}  // namespace dewar::heap
