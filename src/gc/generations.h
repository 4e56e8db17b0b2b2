// The spaces of a generational heap, in address order: image, old, one survivor, Eden, the other survivor. So "young"
// is one comparison, and Eden always adjoins the survivor that is emptied with it.
#pragma once

#include <array>

#include "gc/carded_space.h"
#include "gc/limits.h"

namespace dewar::gc {

struct Generations {
  CardedSpace image;  // The snapshot's objects, which never move or die. Its cards, once dirty, stay so.
  CardedSpace old;    // Reserved beyond the size of the whole heap, so a copy always finds an address.
  Space eden;

  [[nodiscard]] bool reserve(const HeapLimits& limits);

  [[nodiscard]] Space& survivors() { return survivor_spaces_[occupied_]; }
  [[nodiscard]] const Space& survivors() const { return survivor_spaces_[occupied_]; }
  [[nodiscard]] Space& empty_survivors() { return survivor_spaces_[1 - occupied_]; }
  void swap_survivors() { occupied_ = 1 - occupied_; }

  [[nodiscard]] size_t young_used() const {
    return eden.used() + survivor_spaces_[0].used() + survivor_spaces_[1].used();
  }
  [[nodiscard]] Region young_region() const { return from(survivor_spaces_[0]); }
  [[nodiscard]] Region movable_region() const { return from(old); }
  void for_each_young_object(FunctionRef<void(Object*)> visit) const;
  // In address order.
  [[nodiscard]] std::array<Space*, 4> movable_spaces() {
    return {&old, &survivor_spaces_.front(), &eden, &survivor_spaces_.back()};
  }

 private:
  [[nodiscard]] Region from(const Space& first) const {
    return {first.start(), survivor_spaces_[1].reserved().end() - first.start()};
  }

  std::array<Space, 2> survivor_spaces_;
  size_t occupied_ = 0;
};

}  // namespace dewar::gc
