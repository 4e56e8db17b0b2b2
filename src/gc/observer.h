// What the race detector and the trace ask of every collector. In other runs each function is null.
#pragma once

#include <string_view>

#include "model/object.h"

namespace dewar {

struct HeapObserver {
  // The memory is about to hold new objects. Any mutator calls this, for memory that is its own.
  void (*allocated)(uintptr_t start, size_t bytes) = nullptr;
  // Whole objects move. Workers call this at once, in an order in which the objects themselves may be copied. If the
  // ranges overlap, `to` is the lower.
  void (*moved)(uintptr_t from, uintptr_t to, size_t bytes) = nullptr;
  // Inside a pause. At the end, objects have their new addresses and dead weak roots are null.
  void (*collection_starts)() = nullptr;
  void (*collection_ends)(std::string_view kind, std::string_view cause) = nullptr;
};
inline constinit HeapObserver heap_observer;

enum class HeapSpace : uint8_t { Eden, Survivor, Old, Image };
namespace heap {
HeapSpace space_of(const Object* object);
}

}  // namespace dewar
