// Slides every marked object, young ones too, to the bottom of the old space, keeping their order and their headers.
#pragma once

#include "gc/generations.h"
#include "gc/mark_bitmap.h"
#include "gc/references.h"

namespace dewar::gc {

class Compactor {
 public:
  [[nodiscard]] bool reserve(const Generations& spaces);
  void compact(Host& host, Generations& spaces, References& references, const MarkBitmap& marks);

 private:
  Scratch destinations_;
};

}  // namespace dewar::gc
