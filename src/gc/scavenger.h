// The young collection: copies what is alive in Eden and one survivor space to the other, or to the old space. With
// regions, it also empties those that have been condemned.
#pragma once

#include "gc/generations.h"
#include "gc/marker.h"
#include "gc/pause_model.h"
#include "gc/regions.h"

namespace dewar::gc {

// What a young collection does about references to old objects. Usually nothing.
struct OldWatch {
  ConcurrentMarker* marker = nullptr;  // Shades them all.
  RegionSpace* regions = nullptr;      // Remembers or evacuates those in which it has an interest.
};

struct ScavengePlan {
  OldSpace& old;
  size_t survivor_size;
  uint32_t tenuring_threshold;
  OldWatch watch;
};

class Scavenger {
 public:
  [[nodiscard]] bool reserve(const Generations& spaces, size_t most_workers);
  // Always completes: what does not fit in the survivor space is promoted, beyond the heap's ceiling if need be.
  Survival collect(Host& host, Generations& spaces, References& references, Workers& workers, const ScavengePlan& plan);
  void release_memory();

 private:
  WorkerStacks<HeapReference*> stacks_;
  WorkPool<HeapReference*> pool_;
};

}  // namespace dewar::gc
