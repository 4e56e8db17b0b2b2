// An old space whose objects stay where they are: a sweep turns the dead ones into holes, listed by size.
#pragma once

#include <array>

#include "gc/old_space.h"

namespace dewar::gc {

class FreeListSpace final : public SweptSpace {
 public:
  explicit FreeListSpace(CardedSpace& space) : SweptSpace(space) {}

  // Small holes are used only where the space would otherwise grow beyond this.
  void set_preferred_extent(size_t bytes) { preferred_extent_ = bytes; }
  // What can be promoted without growing beyond that.
  [[nodiscard]] size_t room() const { return free_bytes_ + saturating_difference(preferred_extent_, footprint()); }

  [[nodiscard]] size_t used() const override { return load_relaxed(used_bytes_); }
  [[nodiscard]] size_t footprint() const override { return space_.used(); }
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
  // List n holds the holes of at least 2^n bytes, and less than twice that.
  static constexpr size_t kLists = 39;

  Hole* find_hole(size_t least, size_t smallest_hole);
  Region carve(Hole& hole, size_t wanted);
  void add_hole(uintptr_t start, uintptr_t end);
  void list_hole(Region hole);
  void forget_holes();

  std::array<std::vector<Hole>, kLists> lists_;
  size_t free_bytes_ = 0;  // In the lists.
  size_t used_bytes_ = 0;
  size_t preferred_extent_ = 0;
  Region unswept_{};
};

}  // namespace dewar::gc
