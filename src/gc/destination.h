// Where a collection puts its copies, and the buffers through which each worker does so.
#pragma once

#include "base/mutex.h"
#include "gc/carded_space.h"

namespace dewar::gc {

// Thread-safe.
class Destination {
 public:
  // From `least` to `wanted` bytes; none if there is no room.
  virtual Region take(size_t least, size_t wanted) = 0;
  // Objects now fill what was taken, up to `top`.
  virtual void finish(Region taken, uintptr_t top) = 0;

 protected:
  ~Destination() = default;
};

// The free end of a space, whose own top stays where it was until the collection is over.
class SpaceEnd final : public Destination {
 public:
  // `carded` is the space, if its gaps must be recorded.
  void open(Region free, const CardedSpace* carded);
  [[nodiscard]] uintptr_t top() const { return top_; }

  Region take(size_t least, size_t wanted) override;
  void finish(Region taken, uintptr_t top) override;

 private:
  Mutex lock_;
  uintptr_t top_ = 0;
  uintptr_t end_ = 0;
  const CardedSpace* carded_ = nullptr;
};

// The part of a buffer that the copying loop keeps in registers.
struct Lane {
  uintptr_t top = 0;
  uintptr_t limit = 0;

  [[nodiscard]] bool fits(size_t bytes) const { return top + bytes <= limit; }
};

// One worker's. It holds two buffers, so that a large object does not waste the rest of the one in use.
class CopyBuffers {
 public:
  // A copy may write this far beyond a lane's limit.
  static constexpr size_t kSlack = 32;

  CopyBuffers(Destination& destination, size_t buffer_size) : destination_(&destination), buffer_size_(buffer_size) {}

  // `top` is the present lane's. The new lane fits the object, unless the destination is full.
  Lane make_room(uintptr_t top, size_t bytes);
  void retire(uintptr_t top);

 private:
  struct Buffer {
    Region taken{};
    uintptr_t top = 0;

    [[nodiscard]] size_t room() const { return taken.end() - top; }
  };

  void retire_open();

  Destination* destination_;
  size_t buffer_size_;
  Buffer open_;
  Buffer spare_;
};

}  // namespace dewar::gc
