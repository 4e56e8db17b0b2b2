// What every collector shares: an Eden and two survivor spaces, where an object goes, which collection is due, and
// young and full collections. Buffers, pauses, stress, logging and statistics are the heap's own.
#pragma once

#include <optional>

#include "gc/compactor.h"
#include "gc/scavenger.h"
#include "gc/sizing.h"

namespace dewar::gc {

enum class Collection : uint8_t { Young, Full, FullClearingSoft, InitialMark, Remark };
// Of a concurrent cycle.
enum class Phase : uint8_t { Idle, Marking, Sweeping };
enum Pool : uint8_t { kEdenPool, kSurvivorPool, kOldPool, kPoolCount };

// One collection: what is asked, and then what came of it.
struct Pause {
  Collection kind;
  CollectionCause cause;
  std::string_view stated_cause;  // A tool's.
  size_t waiting;                 // The size of the object that did not fit, or 0.
  PauseTime time;

  // From prepare().
  bool is_mixed = false;
  bool starts_cycle = false;
  bool abandons_cycle = false;
  bool promotes_all = false;
  int64_t predicted_old_work = 0;  // In nanoseconds.
  OldWatch watch;

  // From collect().
  Survival survival;
  bool promotion_failed = false;
  Owner* dead = nullptr;
  std::optional<Collection> followed_by;  // Before the program goes on.

  [[nodiscard]] bool is_full() const { return kind == Collection::Full || kind == Collection::FullClearingSoft; }
  [[nodiscard]] bool exhausted_to_space() const { return promotion_failed || survival.left_old != 0; }
};

struct Parts {
  Host& host;
  Generations& spaces;
  Composition composition;
  HeapLimits limits;
};

class Collector {
 public:
  Collector(const Parts& parts, OldSpace& old);
  Collector(const Collector&) = delete;
  Collector& operator=(const Collector&) = delete;
  virtual ~Collector() = default;
  [[nodiscard]] virtual bool reserve();

  // These two are called under the heap's lock. They leave `spared` bytes free, and give no block if a collection must
  // come first. A buffer is young memory for a thread.
  Block take_buffer(size_t least, size_t wanted, size_t spared);
  Block take_object(size_t bytes, size_t spared);
  [[nodiscard]] size_t largest_buffer() const;
  // An object of this size or more starts old, however large Eden is.
  [[nodiscard]] size_t pretenured_size() const { return pretenured_size_; }

  // These are called inside a pause, with every buffer retired.
  // The cheapest collection that may make room for an object.
  [[nodiscard]] Collection collection_for(size_t bytes) const;
  [[nodiscard]] bool has_room(size_t bytes, size_t spared);
  [[nodiscard]] bool kept_soft_references() const { return references_.kept_soft_references(); }
  void waited_for_threads(int64_t nanoseconds) { sizing_.waited_for_threads(nanoseconds); }
  // Decides what the pause will do.
  virtual void prepare(Pause& /*pause*/) {}
  virtual void collect(Pause& pause);
  void verify(std::string_view when, bool is_whole);
  void for_each_object(FunctionRef<void(Object*)> visit);

  // For the background thread, between pauses.
  [[nodiscard]] Phase phase() const { return phase_; }
  // Works on the phase, and says whether it has come to the end: Marking then needs a pause, and Sweeping is over.
  virtual bool advance(FunctionRef<bool()> /*must_stop*/) { return true; }
  [[nodiscard]] virtual Collection collection_to_end_marking() const { return Collection::Remark; }
  // For a cause other than allocation: Young, which starts a cycle, or Full.
  [[nodiscard]] Collection collection_of_old(CollectionCause cause) const;
  // Pages that the next young collection, or the program, is about to touch for the first time.
  [[nodiscard]] bool has_pages_to_prepare() const;
  Region take_pages_to_prepare();
  // Whether the last cycle has left work for young collections, or is still under way.
  [[nodiscard]] virtual bool has_more_to_free() const { return phase_ != Phase::Idle; }

  [[nodiscard]] const Composition& composition() const { return composition_; }
  [[nodiscard]] const HeapLimits& limits() const { return limits_; }
  [[nodiscard]] const Sizing& sizing() const { return sizing_; }
  [[nodiscard]] Generations& spaces() const { return spaces_; }
  [[nodiscard]] size_t used() const { return old_.used() + spaces_.young_used(); }
  [[nodiscard]] size_t committed() const;
  [[nodiscard]] virtual size_t humongous_bytes() const { return 0; }
  // Without the peak, or the use after a collection.
  [[nodiscard]] PoolUsage pool(size_t index) const;

 protected:
  void collect_young(Pause& pause);
  void collect_fully(Pause& pause);
  // Leaves the young generation empty.
  virtual void collect_everything(Pause& pause);
  void make_way(const Pause& pause);
  void fit_young_generation(const Pause& pause);
  // As many of `most` as have enough to do, if one alone would take that long.
  Workers& employ_workers(size_t most, int64_t nanoseconds);
  virtual void placed_in_old(Block /*block*/) {}

  [[nodiscard]] size_t free_bytes() const {
    return saturating_difference(limits_.maximum, old_.footprint() + spaces_.young_used());
  }
  [[nodiscard]] bool is_large(size_t bytes) const {
    return bytes >= pretenured_size_ || (limits_.region_size == 0 && bytes > eden_capacity_ / 2);
  }
  // What the old space may take before a full collection is needed.
  [[nodiscard]] size_t old_capacity() const {
    return composition_.is_concurrent() ? sizing_.old_ceiling() : sizing_.old_limit();
  }

  // How far the old space's footprint may go before that counts as a failure.
  [[nodiscard]] size_t firm_capacity() const;

  Host& host_;
  Generations& spaces_;
  const Composition composition_;
  const HeapLimits limits_;
  OldSpace& old_;
  Sizing sizing_;
  References references_;
  Workers workers_;
  Scavenger scavenger_;
  Marker marker_;
  Compactor compactor_;
  Phase phase_ = Phase::Idle;
  size_t old_allowance_;  // Allocation takes the old space this far before it needs a collection.

 private:
  [[nodiscard]] bool old_has_room(size_t bytes, size_t spared);

  struct Growth {
    Space* space;
    size_t bytes;
  };
  void foresee_growth(const Pause& pause, size_t old_extent_before);

  std::array<Growth, 3> foreseen_{};
  size_t pretenured_size_;
  size_t eden_capacity_;
};

// Null if the address space cannot be reserved.
Collector* new_collector(Host& host, const Composition& composition, const HeapLimits& limits);

// In collectors/.
Collector* new_stopping_collector(const Parts& parts);
Collector* new_concurrent_mark_sweep(const Parts& parts);
Collector* new_garbage_first(const Parts& parts);

}  // namespace dewar::gc
