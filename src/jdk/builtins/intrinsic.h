// What intrinsics share. An intrinsic stands in front of a method's bytecode and declines whatever is not its common
// case, above all whatever would throw. It checks every range itself, since a race in the caller can spoil any.
#pragma once

#include <algorithm>

#include "base/sizes.h"
#include "jdk/builtin.h"

namespace dewar {

// What an intrinsic gives for a void method that it has run.
inline constexpr int32_t kDone = 0;

// The most work that is done while a pause waits.
inline constexpr size_t kPieceBytes = 256 * kKiB;

// Whether `count` elements of type T, from `start`, lie in an array whose own elements are of type Element.
template <typename T = uint8_t, typename Element = T>
bool has_range(const Array* array, int32_t start, int32_t count) {
  return array != nullptr && (start | count) >= 0 &&
         (int64_t{start} + count) * sizeof(T) <= int64_t{array->length} * sizeof(Element);
}

// A leaf cannot stop for a pause. If one is wanted once it has run for long, it declines, and the bytecode starts over.
// So it must be able to repeat what it has written.
inline bool must_give_way(size_t bytes_done) {
  return bytes_done >= kPieceBytes && Thread::current()->poll_requested();
}

// For one that may pause: calls `work(start, size)` for each piece, with a safepoint between.
template <typename Work>
void in_pieces(Thread& thread, size_t size, const Work& work) {
  for (size_t done = 0; done < size; done += kPieceBytes) {
    if (done != 0) thread.poll();
    work(done, std::min(size - done, kPieceBytes));
  }
}

}  // namespace dewar
