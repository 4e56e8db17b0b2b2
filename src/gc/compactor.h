// Slides every marked object, young ones too, to the bottom of the old space, keeping their order and their headers.
#pragma once

#include "gc/generations.h"
#include "gc/old_space.h"
#include "gc/references.h"
#include "gc/workers.h"

namespace dewar::gc {

class Compactor {
 public:
  [[nodiscard]] bool reserve(const Generations& spaces);
  void compact(Host& host, Generations& spaces, OldSpace& old, const MarkBitmap& marks, Workers& workers);

 private:
  Scratch destinations_;
};

}  // namespace dewar::gc
