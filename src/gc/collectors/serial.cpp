// -XX:+UseSerialGC: a copying young generation and a mark-compact old one, each collected by one thread in a pause.
#include "gc/compactor.h"
#include "gc/generational.h"
#include "gc/marker.h"
#include "gc/scavenger.h"

namespace dewar::gc {
namespace {

class Serial final : public Generational {
 public:
  Serial(Host& host, References& references, const HeapLimits& limits) : Generational(host, references, limits) {}

  [[nodiscard]] bool reserve() {
    return spaces_.reserve(limits_) && scavenger_.reserve(spaces_) && marker_.reserve(spaces_) &&
           compactor_.reserve(spaces_);
  }
  [[nodiscard]] std::string_view name(bool of_old) const override { return of_old ? "MarkSweepCompact" : "Copy"; }

 private:
  Survival collect_young() override {
    return scavenger_.collect(host_, spaces_, references_, sizing_.survivor_size(), sizing_.tenuring_threshold());
  }

  Owner* collect_all() override {
    Owner* dead = marker_.mark(host_, spaces_, references_);
    compactor_.compact(host_, spaces_, references_, marker_.marks());
    marker_.clear_marks();
    scavenger_.release_memory();
    return dead;
  }

  Scavenger scavenger_;
  Marker marker_;
  Compactor compactor_;
};

}  // namespace

Collector* new_serial_collector(Host& host, References& references, const HeapLimits& limits) {
  auto* serial = new Serial(host, references, limits);
  if (serial->reserve()) return serial;
  delete serial;
  return nullptr;
}

}  // namespace dewar::gc
