// Shadow memory: what is known of each place in the heap, at an address that follows from the place's own. It moves
// with its object, and is zero for a new one.
#pragma once

#include "base/atomics.h"
#include "base/sizes.h"

namespace dewar::races {

struct Cell {
  uint64_t write;
  uint64_t read;  // The same as `write` if nothing has been read since.
};

// A plane has a cell for every four bytes. A Java variable is always accessed whole, so it needs only the cell of its
// first byte, which lies in the plane of the address's last two bits. Most variables thus share the first plane.
inline constexpr int kShadowShift = 2;
inline constexpr size_t kAccessPlanes = 4;
// The plane whose `write` words hold what has been released at each place.
inline constexpr size_t kSyncPlane = kAccessPlanes;

struct Shadow {
  static constexpr size_t kCardBytes = 128;
  // For each card of the heap, a byte for each plane: zero if all its cells there are.
  struct alignas(8) Marks {
    uint8_t planes[8];
  };

  uintptr_t start;
  int plane_shift;
  Marks* marks;

  [[nodiscard]] Cell& cell(uintptr_t address, size_t plane) const {
    return *pointer_to<Cell>(start + (plane << plane_shift) + (align_down(address, kAccessPlanes) << kShadowShift));
  }
  // Before a cell is written.
  void mark(uintptr_t address, size_t plane) const {
    uint8_t& flag = marks[address / kCardBytes].planes[plane];
    if (load_relaxed(flag) == 0) store_relaxed(flag, 1);
  }
};
inline constinit Shadow shadow{};

[[nodiscard]] bool reserve_shadow();
// As HeapObserver has them.
void clear_shadow(uintptr_t start, size_t bytes);
void move_shadow(uintptr_t from, uintptr_t to, size_t bytes);

}  // namespace dewar::races
