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

// Young objects count as live. The marker learns of what the program changes through shade() and adopt().
class ConcurrentMarker {
 public:
  // What one worker of a young collection has met. Marking it there would have the workers fight over the bitmap.
  struct Findings {
    ObjectList objects;
    ObjectList references;
  };

  explicit ConcurrentMarker(Marker& marker) : marker_(marker) {}
  [[nodiscard]] bool reserve(const Generations& spaces);

  [[nodiscard]] bool is_white(uintptr_t address) const {
    return old_.contains(address) && !marker_.marks_.has(address);
  }
  [[nodiscard]] bool is_white(HeapReference reference) const { return is_white(address_of(expand(reference))); }
  // Makes an old object grey, unless it is marked already; ignores anything else. Thread-safe.
  [[gnu::always_inline]] void shade(HeapReference reference) {
    if (!is_white(reference) || !marker_.marks_.claim(address_of(expand(reference)))) return;
    store_release(log_.as<HeapReference>()[fetch_add(logged_, 1)], reference);
  }
  // An object that the marker will never scan keeps its class alive through the class's loader.
  [[gnu::always_inline]] void note_class(const Class& klass, Findings& findings) const {
    if (klass.owner->is_marked) [[likely]]
      return;
    const HeapReference holder = compress(load_relaxed(klass.owner->holder.object));
    if (is_white(holder)) findings.objects.push_back(holder);
  }
  // For an old reference object whose referent may have been stored since the marker saw it.
  void revisit_reference(Object* reference, Findings& findings);
  // Traces until nothing is grey, and returns true, or until `must_stop`, which any worker may call.
  bool trace(Workers& workers, FunctionRef<bool()> must_stop);

  // The rest are called inside a pause.
  void begin(size_t free_bytes);
  void adopt(Findings& findings);
  // With those of the owners that are known to be alive.
  void shade_roots(Host& host);
  void shade_active_owners(Host& host);
  // Turns the barrier of gc/access.h on or off.
  void shade_overwritten(bool is_on);
  // Once nothing is grey: processes references, and returns the dead owners, unlinked.
  [[nodiscard]] Owner* finish();
  // Also outside a pause, once the marks are of no more use.
  void clear();

 private:
  void shade_owner(Owner& owner);
  void take_findings(size_t most);
  void take_log();

  Marker& marker_;
  Region old_{};
  References references_;
  std::vector<ObjectList> findings_;
  Scratch log_;  // Each object that shade() has marked. An entry is null until it has been written.
  size_t taken_ = 0;
  alignas(kCacheLine) size_t logged_ = 0;
};

}  // namespace dewar::gc
