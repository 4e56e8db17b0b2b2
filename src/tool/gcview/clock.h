// Puts a log's stamps on one axis, in seconds. That is the VM's uptime where the log gives it. If the VM was started
// again, its runs follow each other without a gap.
#pragma once

#include <cstddef>
#include <optional>

namespace dewar::tool::gcview {

struct Stamp {
  std::optional<double> uptime;
  std::optional<double> date;  // Seconds since 1970.
};

class Clock {
 public:
  // Nothing for an empty stamp.
  std::optional<double> read(const Stamp& stamp);
  // An event may end after the last stamp.
  void note_event(std::optional<double> end);
  // The next stamp is the first of a VM. With `is_at_zero`, the log covers the time before it too.
  void start_run(bool is_at_zero);
  // Says so after the first stamp.
  void note_start_of_run();

  [[nodiscard]] bool has_time() const { return first_stamp_.has_value(); }
  [[nodiscard]] const std::optional<Stamp>& first_stamp() const { return first_stamp_; }
  [[nodiscard]] double start() const { return start_; }
  [[nodiscard]] double end() const { return end_; }
  [[nodiscard]] size_t run() const { return run_; }  // Counts from 0.
  [[nodiscard]] size_t announced_runs() const { return announced_runs_; }
  [[nodiscard]] bool has_start_of_run() const { return has_start_of_run_; }

 private:
  std::optional<Stamp> first_stamp_;
  double start_ = 0, end_ = 0;
  std::optional<double> offset_;  // From this run's stamps to the axis.
  double latest_ = 0;             // Of this run's stamps.
  size_t run_ = 0, announced_runs_ = 0;
  bool has_start_of_run_ = false, is_at_zero_ = false, has_events_ = false;
};

}  // namespace dewar::tool::gcview
