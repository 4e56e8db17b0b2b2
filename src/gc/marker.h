// Finds live objects without writing to any header: in the whole heap, inside a pause; or in the old space, beside the
// program. Either way, every word of a live object gets its bit.
#pragma once

#include "gc/generations.h"
#include "gc/mark_bitmap.h"
#include "gc/references.h"
#include "gc/tracing.h"

namespace dewar::gc {

class Marker {
 public:
  [[nodiscard]] bool reserve(const Generations& spaces, size_t most_workers);
  // Processes references too, and returns the dead owners, unlinked.
  [[nodiscard]] Owner* mark(Host& host, const Generations& spaces, References& references, Workers& workers);
  [[nodiscard]] const MarkBitmap& marks() const { return marks_; }
  // Forgets the marks, and any unfinished work.
  void clear();

 private:
  friend class ConcurrentMarker;

  MarkBitmap marks_;
  WorkerStacks<HeapReference> stacks_;
  WorkPool<HeapReference> pool_;
};

// Young objects count as live, and so does every class. The marker learns of what the program changes through shade().
class ConcurrentMarker {
 public:
  explicit ConcurrentMarker(Marker& marker) : marker_(marker) {}
  [[nodiscard]] bool reserve(const Generations& spaces);

  // Makes an old object grey, unless it is marked already; ignores anything else. Thread-safe.
  [[gnu::always_inline]] void shade(HeapReference reference) {
    const uintptr_t address = address_of(expand(reference));
    if (!old_.contains(address) || marker_.marks_.has(address) || !marker_.marks_.claim(address)) return;
    store_release(log_.as<HeapReference>()[fetch_add(logged_, 1)], reference);
  }
  // For an old reference object whose referent may have been stored since the marker saw it.
  void revisit_reference(Object* reference);
  // Traces until nothing is grey, and returns true, or until `must_stop`, which any worker may call.
  bool trace(Workers& workers, FunctionRef<bool()> must_stop);

  // The rest are called inside a pause.
  void begin(size_t free_bytes);
  void shade_roots(Host& host);
  // Turns the barrier of gc/access.h on or off.
  void shade_overwritten(bool is_on);
  // Once nothing is grey.
  void process_references();
  // Also outside a pause, once the marks are of no more use.
  void clear();

 private:
  [[nodiscard]] bool take_log();

  Marker& marker_;
  Region old_{};
  References references_;
  Scratch log_;  // Each object that shade() has marked. An entry is null until it has been written.
  size_t taken_ = 0;
  alignas(kCacheLine) size_t logged_ = 0;
};

}  // namespace dewar::gc
