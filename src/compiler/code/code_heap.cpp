// The free lists.
#include "compiler/code/code_heap.h"

#include "base/virtual_memory.h"

namespace dewar::compiler {

void CodeHeap::add_gap(uintptr_t start, size_t bytes) {
  gaps_by_start_.emplace(start, bytes);
  gaps_by_size_.emplace(bytes, start);
}

void CodeHeap::remove_gap(uintptr_t start, size_t bytes) {
  gaps_by_start_.erase(start);
  gaps_by_size_.erase({bytes, start});
}

uintptr_t CodeHeap::allocate(size_t bytes) {
  bytes = align_up(bytes, granule_);
  uintptr_t start = top_;
  if (const auto fit = gaps_by_size_.lower_bound({bytes, 0}); fit != gaps_by_size_.end()) {
    const size_t size = fit->first;
    start = fit->second;
    remove_gap(start, size);
    if (size > bytes) add_gap(start + bytes, size - bytes);
  } else if (bytes <= region_.end() - top_) {
    top_ += bytes;
  } else {
    return 0;
  }
  used_bytes_ += bytes;
  return start;
}

void CodeHeap::release(uintptr_t start, size_t bytes) {
  bytes = align_up(bytes, granule_);
  used_bytes_ -= bytes;
  if (const auto after = gaps_by_start_.find(start + bytes); after != gaps_by_start_.end()) {
    bytes += after->second;
    remove_gap(after->first, after->second);
  }
  if (const auto after = gaps_by_start_.lower_bound(start); after != gaps_by_start_.begin()) {
    if (const auto [before, size] = *std::prev(after); before + size == start) {
      remove_gap(before, size);
      start = before;
      bytes += size;
    }
  }
  add_gap(start, bytes);
  if (bytes >= 16 * kPageSize) discard_memory(pointer_to<void>(start), bytes);
}

}  // namespace dewar::compiler
