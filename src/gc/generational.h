// What collectors with an Eden and a contiguous old space share: where an object goes, and which collection is due.
// The spaces together never hold more than the maximum, so live data can use all of it.
#pragma once

#include "gc/collector.h"
#include "gc/generations.h"

namespace dewar::gc {

class Generational : public Collector {
 public:
  Block take_buffer(size_t least, size_t wanted) final;
  Block take_object(size_t bytes) final;
  [[nodiscard]] size_t largest_buffer() const final;
  [[nodiscard]] Collection collection_for(size_t bytes) const final;
  [[nodiscard]] Owner* collect(Collection kind, size_t waiting) final;
  void verify(std::string_view when) final;
  void for_each_object(FunctionRef<void(Object*)> visit) final { spaces_.for_each_object(visit); }
  [[nodiscard]] CardedSpace& image_space() final { return spaces_.image; }
  [[nodiscard]] CardedSpace& old_space() final { return spaces_.old; }
  [[nodiscard]] size_t used() const final { return spaces_.used(); }
  [[nodiscard]] size_t pool_count() const final { return 3; }
  [[nodiscard]] PoolUsage pool(size_t index) const override;

 protected:
  Generational(Host& host, References& references, const HeapLimits& limits);
  ~Generational() = default;

  virtual Survival collect_young() = 0;
  // Leaves the young generation empty. Returns the owners that died.
  virtual Owner* collect_all() = 0;

  Host& host_;
  References& references_;
  const HeapLimits limits_;
  Generations spaces_;
  Sizing sizing_;

 private:
  [[nodiscard]] size_t free_bytes() const { return limits_.maximum - spaces_.used(); }
  [[nodiscard]] bool is_large(size_t bytes) const { return bytes > eden_capacity_ / 2; }
  void fit_young_generation();

  size_t eden_capacity_;
  size_t granted_ = 0;  // After a full collection, the old space has room for the object that caused it.
};

}  // namespace dewar::gc
