// One bit for each word of a region of the heap.
#pragma once

#include <bit>

#include "gc/work_list.h"

// Every x86-64 processor that runs OpenJDK 17 in practice counts bits in one instruction.
#ifdef __x86_64__
#define COUNTS_BITS [[gnu::target("popcnt")]]
#else
#define COUNTS_BITS
#endif

namespace dewar::gc {

class MarkBitmap {
 public:
  static constexpr size_t kBitsPerCell = 64;
  static constexpr size_t kCellSpan = kBitsPerCell * kWordSize;  // Bytes of heap.

  [[nodiscard]] bool reserve(Region covered) {
    if (!memory_.reserve((covered.size / kCellSpan + 1) * sizeof(uint64_t))) return false;
    biased_cells_ = address_of(memory_.as<uint64_t>()) - (covered.start / kCellSpan * sizeof(uint64_t));
    return true;
  }
  void clear() const { memory_.release(); }

  [[nodiscard]] uint64_t& cell(uintptr_t address) const {
    return *pointer_to<uint64_t>(biased_cells_ + (address / kCellSpan * sizeof(uint64_t)));
  }
  static uint64_t bit(uintptr_t address) { return uint64_t{1} << (address / kWordSize % kBitsPerCell); }

  [[nodiscard]] bool has(uintptr_t address) const { return (load_relaxed(cell(address)) & bit(address)) != 0; }
  void add(uintptr_t address) const { cell(address) |= bit(address); }
  // Of several threads that add the same bit, true for one.
  [[nodiscard]] bool claim(uintptr_t address) const {
    const uint64_t wanted = bit(address);
    return (__atomic_fetch_or(&cell(address), wanted, __ATOMIC_RELAXED) & wanted) != wanted;
  }
  // With `kShared`, other threads may be adding to the same cells.
  template <bool kShared>
  void add_range(uintptr_t start, uintptr_t end) const {
    const uintptr_t last = end - kWordSize;
    uint64_t bits = -bit(start);
    uint64_t* current = &cell(start);
    for (const uint64_t* last_cell = &cell(last); current != last_cell; ++current) {
      merge<kShared>(*current, bits);
      bits = ~uint64_t{0};
    }
    merge<kShared>(*current, bits & ((bit(last) << 1) - 1));
  }
  // These two take whole cells.
  void remove(Region range) const { std::fill(&cell(range.start), &cell(range.end()), 0); }
  [[nodiscard]] COUNTS_BITS size_t marked_bytes(Region range) const {
    size_t words = 0;
    for (uintptr_t at = range.start; at < range.end(); at += kCellSpan) words += __builtin_popcountll(cell(at));
    return words * kWordSize;
  }

  // Each gives `limit` if there is none before it.
  [[nodiscard]] uintptr_t next_set(uintptr_t from, uintptr_t limit) const { return next(from, limit, 0); }
  [[nodiscard]] uintptr_t next_clear(uintptr_t from, uintptr_t limit) const { return next(from, limit, ~uint64_t{0}); }

 private:
  template <bool kShared>
  static void merge(uint64_t& into, uint64_t bits) {
    if (kShared && bits != ~uint64_t{0}) {
      __atomic_fetch_or(&into, bits, __ATOMIC_RELAXED);
    } else {
      into |= bits;
    }
  }

  [[nodiscard]] uintptr_t next(uintptr_t from, uintptr_t limit, uint64_t inversion) const {
    uint64_t wanted = -bit(from);
    for (uintptr_t base = align_down(from, kCellSpan); base < limit; base += kCellSpan) {
      const uint64_t bits = (cell(base) ^ inversion) & wanted;
      if (bits != 0) return std::min(base + (std::countr_zero(bits) * kWordSize), limit);
      wanted = ~uint64_t{0};
    }
    return limit;
  }

  Scratch memory_;
  uintptr_t biased_cells_ = 0;
};

}  // namespace dewar::gc
