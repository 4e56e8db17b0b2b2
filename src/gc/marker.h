// Finds every live object and owner in the whole heap, without writing to any header.
#pragma once

#include "gc/generations.h"
#include "gc/mark_bitmap.h"
#include "gc/references.h"

namespace dewar::gc {

class Marker {
 public:
  [[nodiscard]] bool reserve(const Generations& spaces);
  // Sets the bit of every word of every live object, processes references, and returns the dead owners, unlinked.
  [[nodiscard]] Owner* mark(Host& host, const Generations& spaces, References& references);
  [[nodiscard]] const MarkBitmap& marks() const { return marks_; }
  void clear_marks() const { marks_.clear(); }

 private:
  MarkBitmap marks_;
  Scratch stack_;
};

}  // namespace dewar::gc
