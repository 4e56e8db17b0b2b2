// Bump allocation in the record region, freed whole. Chunks start small and grow, so that a one-class arena is cheap.
#pragma once

#include <new>

#include "base/mutex.h"
#include "base/near.h"

namespace dewar {

class RecordArena {
 public:
  // Zeroed and 8-aligned; thread-safe. Class definition checks the metaspace limit ahead, leaving headroom for what a
  // loaded class allocates later, so a full region is fatal here.
  void* allocate(size_t bytes);
  // Returns every chunk, and idle pages to the system. The arena may itself lie in one of them.
  void release();

  template <typename T>
  T* make() {
    return new (allocate(sizeof(T))) T{};
  }
  template <typename T>
  NearSpan<T> make_span(size_t count) {
    if (count == 0) return {};
    return {static_cast<T*>(allocate(count * sizeof(T))), static_cast<uint32_t>(count)};
  }

  // A zeroed, aligned page of the region, which belongs to no arena.
  static void* take_page();
  static void give_back_page(void* page);

  [[nodiscard]] size_t held_bytes() const { return held_bytes_; }
  static size_t total_held_bytes();  // Without the snapshot's.

  // For the snapshot, which is a copy of the region's start: how far arenas have ever reached, and, before any
  // allocation, how much of it the copy occupies.
  static size_t region_extent();
  static void set_aside(size_t bytes);

 private:
  struct Chunk;
  Mutex lock_;
  Near<Chunk> chunks_;
  uint32_t top_ = 0;
  uint32_t end_ = 0;
  uint32_t held_bytes_ = 0;
};

}  // namespace dewar
