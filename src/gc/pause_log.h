// The log of collections, in the two forms that tools read: JDK 17's (-Xlog:gc*) and JDK 8's (-XX:+PrintGCDetails).
#pragma once

#include "gc/collector.h"

namespace dewar::gc {

// Of every thread, in nanoseconds.
struct ProcessTime {
  int64_t user;
  int64_t system;

  [[nodiscard]] int64_t total() const { return user + system; }
};
ProcessTime process_time();

// Called inside pauses, or by the background thread between them.
class PauseLog {
 public:
  explicit PauseLog(const Collector& collector) : collector_(collector), names_(collector.composition().names()) {}

  // The error is the text to print.
  std::expected<void, std::string> open();
  void pause_starts(const Pause& pause);
  void pause_ends(const Pause& pause);
  void sweep_ends();
  void summarize() const;
  [[nodiscard]] std::string_view describe_cause(const Pause& pause) const;

 private:
  struct Amount {
    size_t used;
    size_t capacity;
  };
  struct Moment {
    Amount eden, survivors, young, old, heap;
    size_t humongous;
    int64_t time;
    ProcessTime busy;
    std::string stamps;  // JDK 8's.
  };

  [[nodiscard]] bool is_wanted() const;
  [[nodiscard]] bool is_family(Family family) const { return collector_.composition().family == family; }
  [[nodiscard]] Moment now() const;
  [[nodiscard]] std::string title_of(const Pause& pause) const;
  [[nodiscard]] std::string age_table(const Survival& survival, bool is_classic) const;

  void write_unified(const Pause& pause, const Moment& after) const;
  [[nodiscard]] std::string classic_text(const Pause& pause, const Moment& after) const;
  [[nodiscard]] std::string classic_text_for_regions(const Pause& pause, const Moment& after) const;
  void write_classic(std::string_view text) const;
  void phase_starts(Phase phase);
  void phase_ends();

  const Collector& collector_;
  Names names_;
  int classic_descriptor_ = -1;
  uint64_t next_id_ = 0;
  uint64_t id_ = 0;
  uint64_t cycle_id_ = 0;
  Phase phase_ = Phase::Idle;  // That whose start has been logged, and not its end.
  int64_t cycle_start_ = 0;
  Moment before_{};
  Moment phase_start_{};
};

}  // namespace dewar::gc
