// The young collection: copies what is alive in Eden and one survivor space to the other, or to the old space.
#pragma once

#include "gc/generations.h"
#include "gc/references.h"

namespace dewar::gc {

class Scavenger {
 public:
  [[nodiscard]] bool reserve(const Generations& spaces);
  // Cannot fail: what does not fit in `survivor_size` is promoted, and the old space always has room.
  Survival collect(Host& host, Generations& spaces, References& references, size_t survivor_size,
                   uint32_t tenuring_threshold);
  void release_memory() const { stack_.release(); }

 private:
  Scratch stack_;
};

}  // namespace dewar::gc
