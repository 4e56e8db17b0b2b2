// Record arenas, and the buddy allocator that shares the record region among them.
#include "base/record_arena.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <set>
#include <utility>

#include "base/virtual_memory.h"

namespace dewar {
namespace {

constexpr size_t kChunkAlignment = 256;
constexpr size_t kFirstChunkBytes = 512;
constexpr size_t kLargestChunkBytes = 64 * kKiB;  // Unless a single allocation needs more.

size_t bytes_set_aside = 0;

// Free memory is zero, and is listed outside the region, so a free page need not be resident. Freed blocks merge with
// their buddies and the lowest block that fits goes first, so live chunks stay packed however many arenas pass.
class ChunkPool {
 public:
  ChunkPool() {
    if (!reserve_fixed_regions()) fatal("the addresses of the VM's fixed regions are taken");
    add_range(kRecordRegion.start + bytes_set_aside, kRecordRegion.size - bytes_set_aside);
  }

  uintptr_t take(size_t bytes) {
    const Locked locked(lock_);
    size_t lowest = kOrders;
    for (size_t order = std::bit_width(bytes - 1); order < kOrders; ++order) {
      if (!free_[order].empty() && (lowest == kOrders || *free_[order].begin() < *free_[lowest].begin()))
        lowest = order;
    }
    if (lowest == kOrders) fatal("the region for class metadata is full");
    const uintptr_t start = free_[lowest].extract(free_[lowest].begin()).value();
    add_range(start + bytes, (size_t{1} << lowest) - bytes);
    store_relaxed(held_bytes_, held_bytes_ + bytes);
    store_relaxed(extent_, std::max(extent_, start + bytes - kRecordRegion.start));
    return start;
  }

  void give_back(uintptr_t start, size_t bytes) {
    const Locked locked(lock_);
    store_relaxed(held_bytes_, held_bytes_ - bytes);
    add_range(start, bytes);

    // A page at either end may hold other chunks; then only this one's part of it is cleared.
    const uintptr_t end = start + bytes;
    uintptr_t first = align_down(start, kPageSize);
    uintptr_t last = align_up(end, kPageSize);
    if (!is_free_page(first)) {
      first += kPageSize;
      std::memset(pointer_to<void>(start), 0, std::min(first, end) - start);
    }
    if (first < last && !is_free_page(last - kPageSize)) {
      last -= kPageSize;
      std::memset(pointer_to<void>(last), 0, end - last);
    }
    discard_memory(pointer_to<void>(first), last - first);
  }

  [[nodiscard]] size_t extent() const { return load_relaxed(extent_); }
  [[nodiscard]] size_t held_bytes() const { return load_relaxed(held_bytes_); }

 private:
  static constexpr size_t kOrders = std::bit_width(kRecordRegion.size);

  void add_range(uintptr_t start, size_t bytes) REQUIRES(lock_) {
    while (bytes != 0) {
      const size_t order = std::min<size_t>(std::countr_zero(start), std::bit_width(bytes) - 1);
      add_block(start, order);
      start += size_t{1} << order;
      bytes -= size_t{1} << order;
    }
  }

  void add_block(uintptr_t start, size_t order) REQUIRES(lock_) {
    while (free_[order].erase(start ^ (size_t{1} << order)) != 0) start &= ~(size_t{1} << order++);
    free_[order].insert(start);
  }

  [[nodiscard]] bool is_free_page(uintptr_t page) const REQUIRES(lock_) {
    for (size_t order = std::countr_zero(kPageSize); order < kOrders; ++order) {
      if (free_[order].contains(align_down(page, size_t{1} << order))) return true;
    }
    return false;
  }

  Mutex lock_;
  std::set<uintptr_t> free_[kOrders] GUARDED_BY(lock_);  // Blocks of 2^order bytes, aligned to their size.
  size_t held_bytes_ = 0;                                // Written under the lock.
  size_t extent_ = 0;                                    // Likewise.
};

ChunkPool& chunk_pool() {
  static auto& pool = *new ChunkPool;
  return pool;
}

}  // namespace

struct RecordArena::Chunk {
  Near<Chunk> next;
  uint32_t bytes;
};

void* RecordArena::allocate(size_t bytes) {
  CHECK(bytes <= kRecordRegion.size);
  bytes = align_up(std::max<size_t>(bytes, 1), 8);
  const Locked locked(lock_);
  if (bytes <= end_ - top_) return pointer_to<void>(std::exchange(top_, top_ + bytes));

  // Growing by a quarter bounds the unused tail by a fifth of what the arena holds.
  const size_t usual = std::clamp<size_t>(std::bit_floor(held_bytes_ / 4), kFirstChunkBytes, kLargestChunkBytes);
  const auto size = static_cast<uint32_t>(std::max(usual, align_up(sizeof(Chunk) + bytes, kChunkAlignment)));
  const auto start = static_cast<uint32_t>(chunk_pool().take(size));
  chunks_ = new (pointer_to<void>(start)) Chunk{.next = chunks_, .bytes = size};
  held_bytes_ += size;

  const auto used = static_cast<uint32_t>(sizeof(Chunk) + bytes);
  if (size - used > end_ - top_) {
    top_ = start + used;
    end_ = start + size;
  }
  return pointer_to<void>(start + sizeof(Chunk));
}

void RecordArena::release() {
  const Chunk* chunk = std::exchange(chunks_, {});
  top_ = end_ = held_bytes_ = 0;
  while (chunk != nullptr) {
    const Chunk header = *chunk;
    chunk_pool().give_back(address_of(chunk), header.bytes);
    chunk = header.next;
  }
}

void* RecordArena::take_page() { return pointer_to<void>(chunk_pool().take(kPageSize)); }
void RecordArena::give_back_page(void* page) { chunk_pool().give_back(address_of(page), kPageSize); }

size_t RecordArena::region_extent() { return chunk_pool().extent(); }
void RecordArena::set_aside(size_t bytes) { bytes_set_aside = bytes; }
size_t RecordArena::total_held_bytes() { return chunk_pool().held_bytes(); }

}  // namespace dewar
