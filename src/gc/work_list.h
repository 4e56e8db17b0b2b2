// What a trace has yet to visit. Tracing never recurses, and these never overflow.
#pragma once

#include <span>
#include <vector>

#include "base/virtual_memory.h"
#include "gc/object_layout.h"

namespace dewar::gc {

// Address space for a side table or a stack, reserved for the worst case and paid for by the page.
class Scratch {
 public:
  [[nodiscard]] bool reserve(size_t bytes) {
    bytes_ = align_up(bytes, kPageSize);
    start_ = map_memory(bytes_);
    if (start_ != nullptr) advise_huge_pages(start_, bytes_, false);
    return start_ != nullptr;
  }
  template <typename T>
  [[nodiscard]] T* as() const {
    return static_cast<T*>(start_);
  }
  // It reads as zero afterwards.
  void release() const { discard_memory(start_, bytes_); }

 private:
  void* start_ = nullptr;
  size_t bytes_ = 0;
};

template <typename T>
class WorkStack {
 public:
  explicit WorkStack(T* memory) : memory_(memory), bottom_(memory), top_(memory) {}

  [[nodiscard]] size_t size() const { return top_ - bottom_; }
  [[nodiscard]] bool is_empty() const { return top_ == bottom_; }
  void push(T item) { *top_++ = item; }
  T pop() { return *--top_; }
  // The items are good until the next push.
  std::span<const T> take_oldest(size_t count) {
    const std::span<const T> oldest(bottom_, count);
    bottom_ += count;
    if (is_empty()) bottom_ = top_ = memory_;
    return oldest;
  }
  void rewind() { bottom_ = top_ = memory_; }  // When it is empty.

 private:
  T* memory_;
  T* bottom_;
  T* top_;
};

// Long arrays are traced a slice at a time, so that their elements do not flood the stack.
class ArraySlices {
 public:
  static constexpr ptrdiff_t kSliceLength = 128;

  [[nodiscard]] bool is_empty() const { return arrays_.empty(); }
  [[gnu::noinline]] void add(Slots elements) { arrays_.push_back(elements); }
  Slots take() {
    Slots& rest = arrays_.back();
    const Slots slice{rest.begin, rest.begin + std::min(rest.count(), kSliceLength)};
    rest.begin = slice.end;
    if (rest.count() == 0) arrays_.pop_back();
    return slice;
  }
  // The far half of the oldest array, or all of it if it is short.
  Slots split() {
    Slots& oldest = arrays_.front();
    const Slots far{oldest.count() > kSliceLength ? oldest.begin + (oldest.count() / 2) : oldest.begin, oldest.end};
    oldest.end = far.begin;
    if (oldest.count() == 0) arrays_.erase(arrays_.begin());
    return far;
  }
  void move_to(ArraySlices& other) {
    other.arrays_.insert(other.arrays_.end(), arrays_.begin(), arrays_.end());
    arrays_.clear();
  }
  void move_one_to(ArraySlices& other) {
    other.add(arrays_.back());
    arrays_.pop_back();
  }

 private:
  std::vector<Slots> arrays_;
};

}  // namespace dewar::gc
