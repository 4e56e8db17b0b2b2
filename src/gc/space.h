// A range of the heap that is filled by bumping a pointer.
#pragma once

#include <algorithm>

#include "base/function_ref.h"
#include "model/object.h"

namespace dewar::gc {

inline constexpr size_t kCacheLine = 64;
inline constexpr size_t kHugePageSize = 2 * kMiB;

constexpr size_t saturating_difference(size_t from, size_t taken) { return from > taken ? from - taken : 0; }

// Memory taken from a space. From `zero_from` on it has not been written since the system supplied it.
struct Block {
  uintptr_t start = 0;
  uintptr_t end = 0;
  uintptr_t zero_from = 0;

  explicit operator bool() const { return start != 0; }
  void clear() const;
};

// Fills freed memory, in the stress and verify modes.
void poison(Region freed);

// Has the system supply the pages now. It changes no byte, so any thread may do it at any time.
void prepare_pages(Region pages);

// Those that start in the range, which holds nothing but objects and gaps.
void for_each_object_in(Region range, FunctionRef<void(Object*)> visit);

class Space {
 public:
  // A collector may write this far beyond the top.
  static constexpr size_t kOverrun = 64;

  // The first `small_page_bytes` never get huge pages, so that a small program stays small.
  void place(Region reserved, size_t small_page_bytes);

  [[nodiscard]] Region reserved() const { return reserved_; }
  [[nodiscard]] uintptr_t start() const { return reserved_.start; }
  [[nodiscard]] uintptr_t top() const { return load_relaxed(top_); }
  [[nodiscard]] size_t used() const { return top() - start(); }
  [[nodiscard]] Region used_region() const { return {start(), used()}; }

  // The caller has checked that there is room.
  Block take(size_t bytes);
  // After a collector has filled or freed memory itself. Freed memory is poisoned in the stress and verify modes.
  void set_top(uintptr_t top);
  // Gives the free pages beyond the first `bytes` back to the system.
  void trim(size_t bytes);

  // Whether any of the first `bytes` is untouched; and the next few such pages, for prepare_pages().
  [[nodiscard]] bool has_pages_to_prepare(size_t bytes) const { return start() + bytes > touched_end(); }
  Region take_pages_to_prepare();

 private:
  [[nodiscard]] uintptr_t touched_end() const { return std::max(prepared_end_, load_relaxed(zero_from_)); }

  Region reserved_{};
  size_t small_page_bytes_ = 0;
  uintptr_t top_ = 0;
  uintptr_t zero_from_ = 0;
  uintptr_t prepared_end_ = 0;
};

}  // namespace dewar::gc
