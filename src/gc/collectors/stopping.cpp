// Serial, ParNew and Parallel: a copying young generation and a mark-compact old one, each collected in a pause. They
// differ in how many workers each collection has, and in how Eden is sized.
#include "gc/collector.h"

namespace dewar::gc {
namespace {

class Stopping final : public Collector {
 public:
  explicit Stopping(const Parts& parts) : Collector(parts, contiguous_), contiguous_(parts.spaces.old) {}

 private:
  ContiguousSpace contiguous_;
};

}  // namespace

Collector* new_stopping_collector(const Parts& parts) { return new Stopping(parts); }

}  // namespace dewar::gc
