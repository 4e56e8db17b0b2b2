// A collector whose old space is marked and swept beside the program. A cycle starts with a young collection, which
// shades every old object that it meets, and a full collection abandons it.
#pragma once

#include "gc/collector.h"

namespace dewar::gc {

class ConcurrentCollector : public Collector {
 public:
  [[nodiscard]] bool reserve() final;
  void prepare(Pause& pause) final;
  void collect(Pause& pause) final;
  bool advance(FunctionRef<bool()> must_stop) final;

 protected:
  ConcurrentCollector(const Parts& parts, SweptSpace& old);

  virtual void prepare_young(Pause& pause) = 0;
  virtual void finish_young(Pause& pause) = 0;
  // Whatever the program has done since marking began must be shaded by the time that this returns.
  virtual void catch_up_with_program() {}
  // The use of the old space at which the user wants a cycle to start, if any.
  [[nodiscard]] virtual std::optional<size_t> given_threshold() const = 0;
  // Whether no cycle may start sooner, to end in time.
  [[nodiscard]] virtual bool is_threshold_firm() const { return true; }
  // Before a full collection takes the marks away.
  virtual void abandon_cycle() {}
  // After a sweep: what later collections will free without another cycle.
  [[nodiscard]] virtual size_t garbage_left() const { return 0; }

  // False if it is over.
  bool sweep_a_piece();
  [[nodiscard]] size_t memory_to_keep(const Pause& pause) const;

  ConcurrentMarker concurrent_marker_{marker_};
  bool has_swept_ = false;  // A cycle has ended since the last young collection.

 private:
  void start_cycle(Pause& pause);
  void placed_in_old(Block block) final;
  void shade_classes_of_new_objects();
  [[nodiscard]] bool lacks_room(const Pause& pause);
  void help_cycle(Pause& pause);
  void remark(Pause& pause);
  void end_cycle();
  void plan_next_cycle(const Pause& pause);
  [[nodiscard]] size_t starting_threshold() const;

  SweptSpace& swept_;
  Workers concurrent_workers_;
  ObjectList new_objects_;  // Allocated in the old space during the marking, since the last pause.
  bool is_cycle_due_ = false;
  bool has_cycled_while_idle_ = false;
  int remarks_ = 0;
  int losing_pauses_ = 0;  // Mixed ones in a row that freed less than the old space had gained.
  size_t used_after_pause_ = 0;
  PauseTime cycle_time_{};
  size_t used_at_start_ = 0;
  size_t peak_used_ = 0;  // Since the last cycle started, until it had no more to free.
  size_t live_after_sweep_ = 0;
  size_t margin_;  // Room that a cycle needs.
};

}  // namespace dewar::gc
