// What the heap asks of a collector. Buffers, pauses, stress, logging and statistics are the heap's own.
#pragma once

#include "gc/carded_space.h"
#include "gc/references.h"
#include "gc/sizing.h"

namespace dewar::gc {

enum class Collection : uint8_t { Young, Full, FullClearingSoft };

class Collector {
 public:
  // These two are called under the heap's lock, and give no block if a collection must come first.
  // Young memory for a thread's buffer.
  virtual Block take_buffer(size_t least, size_t wanted) = 0;
  virtual Block take_object(size_t bytes) = 0;
  [[nodiscard]] virtual size_t largest_buffer() const = 0;

  // These four are called inside a pause, with every buffer retired.
  // The cheapest collection that may make room for an object.
  [[nodiscard]] virtual Collection collection_for(size_t bytes) const = 0;
  // `waiting` is the size of the object that did not fit, or 0. Returns the owners that died.
  [[nodiscard]] virtual Owner* collect(Collection kind, size_t waiting) = 0;
  virtual void verify(std::string_view when) = 0;
  virtual void for_each_object(FunctionRef<void(Object*)> visit) = 0;

  [[nodiscard]] virtual CardedSpace& image_space() = 0;
  [[nodiscard]] virtual CardedSpace& old_space() = 0;
  [[nodiscard]] virtual size_t used() const = 0;
  [[nodiscard]] virtual size_t pool_count() const = 0;
  // Without the peak, or the use after a collection.
  [[nodiscard]] virtual PoolUsage pool(size_t index) const = 0;
  [[nodiscard]] virtual std::string_view name(bool of_old) const = 0;

 protected:
  ~Collector() = default;
};

// Null if the address space cannot be reserved.
Collector* new_serial_collector(Host& host, References& references, const HeapLimits& limits);

}  // namespace dewar::gc
