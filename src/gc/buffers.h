// Threads' allocation buffers. A buffer is zeroed a piece at a time, just ahead of use, so that each line is written
// twice while it is in the first-level cache and fetched only once.
#pragma once

#include <algorithm>
#include <cstring>

#include "gc/heap.h"
#include "gc/object_layout.h"
#include "gc/space.h"

namespace dewar::gc {

inline constexpr size_t kZeroedPiece = 8 * kKiB;

inline size_t buffer_room(const Mutator& mutator) { return mutator.buffer_end - mutator.top; }

// Allocates where there is room, and leaves up to `ahead` more bytes ready for inline allocation.
inline Object* allocate_in_buffer(Mutator& mutator, size_t bytes, size_t ahead) {
  const uintptr_t end = std::min(mutator.top + bytes + ahead, mutator.buffer_end);
  if (end > mutator.end) {
    std::memset(pointer_to<char>(mutator.end), 0, end - mutator.end);
    for (size_t offset = 0; offset < 8 * kCacheLine; offset += kCacheLine) {
      __builtin_prefetch(pointer_to<char>(end + offset), 1);
    }
    mutator.end = end;
  }
  return mutator.try_allocate(bytes);
}

// Buffers start small, so that many threads cost little; they double at each refill and halve at each collection.
inline size_t wanted_buffer_size(const Mutator& mutator, size_t largest) {
  constexpr size_t kSmallest = 2 * kKiB;
  return std::max(std::min({mutator.next_buffer_size, largest, kMiB}), kSmallest);
}

inline void retire_buffer(Mutator& mutator) {
  write_gap(mutator.top, mutator.buffer_end);
  mutator = {.next_buffer_size = align_down(mutator.next_buffer_size / 2, object_alignment),
             .retired_bytes = mutator.allocated_bytes()};
}

inline void install_buffer(Mutator& mutator, Block block, size_t wanted) {
  retire_buffer(mutator);
  mutator.top = mutator.end = mutator.buffer_start = block.start;
  mutator.buffer_end = block.end;
  mutator.next_buffer_size = 2 * wanted;
}

}  // namespace dewar::gc
