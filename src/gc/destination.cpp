// The slow paths of placing a copy.
#include "gc/destination.h"

namespace dewar::gc {

void SpaceEnd::open(Region free, const CardedSpace* carded) {
  top_ = free.start;
  end_ = free.end();
  carded_ = carded;
}

Region SpaceEnd::take(size_t least, size_t wanted) {
  const Locked locked(lock_);
  if (least > end_ - top_) return {};
  const Region taken{top_, std::min(wanted, end_ - top_)};
  top_ = taken.end();
  return taken;
}

void SpaceEnd::finish(Region taken, uintptr_t top) {
  const Locked locked(lock_);
  if (taken.end() == top_) {
    top_ = top;
  } else if (carded_ != nullptr) {
    carded_->make_gap(top, taken.end());
  } else {
    write_gap(top, taken.end());
  }
}

Lane CopyBuffers::make_room(uintptr_t top, size_t bytes) {
  const size_t needed = align_up(bytes + kSlack, object_alignment);
  open_.top = top;
  std::swap(open_, spare_);
  if (open_.room() < needed) {
    if (open_.room() > spare_.room()) std::swap(open_, spare_);
    retire_open();
    const Region taken = destination_->take(needed, needed > buffer_size_ / 8 ? needed : buffer_size_);
    open_ = {taken, taken.start};
    if (taken.size == 0) return {};
  }
  return {open_.top, open_.taken.end() - kSlack};
}

void CopyBuffers::retire(uintptr_t top) {
  open_.top = top;
  // The higher one first, since a destination takes back what lies at its end.
  if (open_.top < spare_.top) std::swap(open_, spare_);
  retire_open();
  std::swap(open_, spare_);
  retire_open();
}

void CopyBuffers::retire_open() {
  if (open_.taken.size != 0) destination_->finish(open_.taken, open_.top);
  open_ = {};
}

}  // namespace dewar::gc
