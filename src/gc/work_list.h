// What a trace has yet to visit. Tracing never recurses, and these never overflow.
#pragma once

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
  explicit WorkStack(const Scratch& memory) : bottom_(memory.as<T>()), top_(bottom_) {}

  [[nodiscard]] bool is_empty() const { return top_ == bottom_; }
  void push(T item) { *top_++ = item; }
  T pop() { return *--top_; }

 private:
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

 private:
  std::vector<Slots> arrays_;
};

}  // namespace dewar::gc
