// The memory of one compilation: bump allocation, freed all at once, with no destructors run.
#pragma once

#include <memory>
#include <span>
#include <unordered_map>
#include <utility>
#include <vector>

#include "base/sizes.h"

namespace dewar::compiler {

// A thread's newest is its current arena.
class Arena {
 public:
  // It uses `first`, which is 8-aligned, before any memory of its own.
  explicit Arena(std::span<char> first = {});
  ~Arena();
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;

  static Arena& current() { return *current_; }

  void* allocate(size_t bytes) {
    bytes = align_up(bytes, 8);
    if (bytes > end_ - top_) [[unlikely]]
      grow(bytes);
    return pointer_to<void>(std::exchange(top_, top_ + bytes));
  }
  // Frees everything, but keeps the first chunk's pages for the next compilation.
  void reset();
  [[nodiscard]] size_t held_bytes() const { return held_bytes_; }

 private:
  void grow(size_t bytes);

  static constinit thread_local Arena* current_;
  Arena* outer_;
  std::vector<std::span<char>> chunks_;
  uintptr_t top_ = 0;
  uintptr_t end_ = 0;
  size_t held_bytes_ = 0;
};

template <typename T, typename... Arguments>
T* make(Arguments&&... arguments) {
  return new (Arena::current().allocate(sizeof(T))) T{std::forward<Arguments>(arguments)...};
}

template <typename T>
struct ArenaAllocator {
  using value_type = T;

  ArenaAllocator() = default;
  template <typename Other>
  ArenaAllocator(const ArenaAllocator<Other>& /*other*/) {}
  // NOLINTNEXTLINE(bugprone-sizeof-expression): T is often a pointer.
  static T* allocate(size_t count) { return static_cast<T*>(Arena::current().allocate(count * sizeof(T))); }
  static void deallocate(T* /*start*/, size_t /*count*/) {}
  bool operator==(const ArenaAllocator&) const = default;
};

template <typename T>
std::span<T> make_array(size_t count, const T& initial = T{}) {
  T* start = ArenaAllocator<T>::allocate(count);
  std::uninitialized_fill_n(start, count, initial);
  return {start, count};
}

template <typename Range>
auto copy_of(const Range& range) {
  using T = std::remove_cvref_t<decltype(*range.begin())>;
  T* start = ArenaAllocator<T>::allocate(range.size());
  std::uninitialized_copy(range.begin(), range.end(), start);
  return std::span<T>(start, range.size());
}

template <typename T>
using List = std::vector<T, ArenaAllocator<T>>;
template <typename Key, typename T>
using Map = std::unordered_map<Key, T, std::hash<Key>, std::equal_to<>, ArenaAllocator<std::pair<const Key, T>>>;

}  // namespace dewar::compiler
