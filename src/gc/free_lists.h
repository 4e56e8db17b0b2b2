// An old space whose objects stay where they are: a sweep turns the dead ones into holes, listed by size. Pages that a
// hole has given back to the system no longer count, so a large object that fits no hole can take their worth at the
// top.
#pragma once

#include <array>

#include "gc/old_space.h"

namespace dewar::gc {

class FreeListSpace final : public SweptSpace {
 public:
  // `slack` is the address space that the top may gain that way.
  FreeListSpace(CardedSpace& space, size_t slack)
      : SweptSpace(space), slack_(slack), is_released_(space.reserved().size / kHugePageSize) {}

  // Small holes are used only where the space would otherwise grow beyond this.
  void set_preferred_extent(size_t bytes) { preferred_extent_ = bytes; }
  // What can be promoted without growing beyond that.
  [[nodiscard]] size_t room() const { return free_bytes_ + saturating_difference(preferred_extent_, footprint()); }

  [[nodiscard]] size_t used() const override { return load_relaxed(used_bytes_); }
  [[nodiscard]] size_t footprint() const override {
    return space_.used() - std::min(load_relaxed(released_bytes_), slack_);
  }
  [[nodiscard]] size_t growth_for(size_t bytes) override;
  Block take_object(size_t bytes) override;
  Region take(size_t least, size_t wanted) override;
  void finish(Region taken, uintptr_t top) override;
  void compacted(std::span<const Chunk> chunks) override;
  void trim(size_t bytes) override;
  void for_each_object(FunctionRef<void(Object*)> visit) const override {
    space_.for_each_object(space_.used_region(), visit);
  }

  void begin_sweep() override;
  bool sweep(const MarkBitmap& marks) override;

 private:
  struct Hole {
    HeapReference start;
    uint32_t shifted_size;

    [[nodiscard]] Region region() const { return {address_of(expand(start)), size_t{shifted_size} << reference_shift}; }
  };
  // List n holds the holes of at least 2^n bytes, and less than twice that. Each is a heap, lowest address first.
  static constexpr size_t kLists = 39;

  Hole* find_hole(size_t least, size_t smallest_hole);
  Region carve(Hole& hole, size_t wanted);
  void add_hole(uintptr_t start, uintptr_t end);
  void list_hole(Region hole);
  void forget_holes();
  // The flags of the huge pages that the range touches.
  std::span<uint8_t> pages_of(Region range);
  void set_released(Region range, bool is_released);

  size_t slack_;
  std::vector<uint8_t> is_released_;
  size_t released_bytes_ = 0;
  std::array<std::vector<Hole>, kLists> lists_;
  size_t free_bytes_ = 0;   // In the lists.
  size_t small_bytes_ = 0;  // Of those, in holes that are not ample.
  size_t used_bytes_ = 0;
  size_t preferred_extent_ = 0;
  Region unswept_{};
};

}  // namespace dewar::gc
