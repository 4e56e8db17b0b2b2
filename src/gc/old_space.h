// How the old generation's memory is handed out: from its end, from free lists, or by the region.
#pragma once

#include "gc/destination.h"
#include "gc/mark_bitmap.h"

namespace dewar::gc {

// The live objects of a range, which a compaction has moved side by side.
struct Chunk {
  uintptr_t start;
  uintptr_t end;
  uintptr_t destination;
  size_t live_bytes;
};

class OldSpace {
 public:
  // Bytes that are not free for allocation.
  [[nodiscard]] virtual size_t used() const = 0;
  // Bytes that count towards the heap's ceiling.
  [[nodiscard]] virtual size_t footprint() const = 0;
  // What take_object() would add to the footprint; more than any heap if the object has no place.
  [[nodiscard]] virtual size_t growth_for(size_t bytes) = 0;
  virtual Block take_object(size_t bytes) = 0;

  // The rest are called inside a pause.
  // Whether copies land among the objects that are there already, so that no card may be scanned meanwhile.
  [[nodiscard]] virtual bool promotes_into_holes() const { return true; }
  // It never runs out: the address space goes on beyond the ceiling.
  virtual Destination& begin_promotion() = 0;
  virtual void end_promotion() {}
  // If not 0, no object may cross a multiple of this from the space's start, unless it is humongous.
  [[nodiscard]] virtual size_t region_size() const { return 0; }
  // In rising order. Every card is clean.
  virtual void compacted(std::span<const Chunk> chunks) = 0;
  // Gives free pages back to the system, as far as more than `bytes` are in memory.
  virtual void trim(size_t bytes) = 0;
  virtual void for_each_object(FunctionRef<void(Object*)> visit) const = 0;

 protected:
  ~OldSpace() = default;
};

inline uintptr_t top_after(std::span<const Chunk> chunks, const Space& space) {
  return chunks.empty() ? space.start() : chunks.back().destination + chunks.back().live_bytes;
}

// Only a compaction frees anything.
class ContiguousSpace final : public OldSpace {
 public:
  explicit ContiguousSpace(CardedSpace& space) : space_(space) {}

  [[nodiscard]] size_t used() const override { return space_.used(); }
  [[nodiscard]] size_t footprint() const override { return space_.used(); }
  [[nodiscard]] size_t growth_for(size_t bytes) override { return bytes; }
  Block take_object(size_t bytes) override { return space_.take_object(bytes); }

  [[nodiscard]] bool promotes_into_holes() const override { return false; }
  Destination& begin_promotion() override {
    end_.open({space_.top(), space_.reserved().end() - space_.top()}, &space_);
    return end_;
  }
  void end_promotion() override { space_.set_top(end_.top()); }
  void compacted(std::span<const Chunk> chunks) override { space_.set_top(top_after(chunks, space_)); }
  void trim(size_t bytes) override { space_.trim(bytes); }
  void for_each_object(FunctionRef<void(Object*)> visit) const override {
    space_.for_each_object(space_.used_region(), visit);
  }

 private:
  CardedSpace& space_;
  SpaceEnd end_;
};

// A space that a concurrent cycle frees memory in.
class SweptSpace : public OldSpace, public Destination {
 public:
  Destination& begin_promotion() final { return *this; }
  // While `marks` is not null, whatever is placed here is marked in it, and so outlives the cycle.
  void allocate_black(const MarkBitmap* marks) {
    const Locked locked(lock_);
    black_ = marks;
  }

  // Inside a pause, once marking is complete.
  virtual void begin_sweep() = 0;
  // Does a short piece of it, beside the program or inside a pause. False once there is nothing left.
  virtual bool sweep(const MarkBitmap& marks) = 0;

 protected:
  explicit SweptSpace(CardedSpace& space) : space_(space) {}
  ~SweptSpace() = default;

  void blacken(uintptr_t start, uintptr_t end) const {
    if (black_ != nullptr && start != end) black_->add_range<true>(start, end);
  }

  CardedSpace& space_;
  Mutex lock_;  // Between the sweeper, the workers and the mutators.
  const MarkBitmap* black_ = nullptr;
};

}  // namespace dewar::gc
