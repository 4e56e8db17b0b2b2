// The figures of a log, gathered event by event in bounded memory.
#pragma once

#include <array>
#include <vector>

#include "tool/gcview/clock.h"
#include "tool/gcview/distribution.h"
#include "tool/gcview/event.h"
#include "tool/gcview/series.h"

namespace dewar::tool::gcview {

// One event, or the envelope of several neighbours.
struct Slice {
  double start = 0, end = 0;  // Without stamps, the event's number.
  size_t run = 0;
  double paused = 0, allocated = 0, promoted = 0;
  std::array<std::optional<double>, static_cast<size_t>(Scope::Count)> longest;
  std::optional<Change> heap, young, old;  // The most before, and the least after.
  std::optional<double> floor;             // The least that a collection of the old generation left.

  void join(const Slice& later);
};

struct Span {
  double start = 0, end = 0;
  void join(const Span& later) { end = later.end; }
};

// The pauses of one kind and cause, or the concurrent phases of one name.
struct Group {
  std::string kind, cause;
  Scope scope = Scope::Other;
  Distribution durations;
  Series<Span, 256> spans;
};

class Summary {
 public:
  void add(Event event);

  [[nodiscard]] Distribution all_pauses() const;
  [[nodiscard]] std::optional<double> seconds() const;  // That the log covers.
  [[nodiscard]] std::optional<double> throughput_percent() const;

  Clock clock;
  std::string collector;  // Empty if the log does not tell.
  std::vector<Group> pauses, phases;
  Series<Slice, 2048> timeline;
  std::array<uint64_t, kTroubles> troubles{};
  uint64_t unfinished_pauses = 0;
  std::optional<double> allocated, promoted;
  Change peak_heap, peak_young, peak_old;
  double heap_ceiling = 0;  // The highest -Xmx of its runs; 0 if the log does not tell.

 private:
  void measure_flow(Event& event, Slice& slice);

  // What the last event of this run left.
  struct {
    std::optional<size_t> run;
    std::optional<Change> heap, young, old;
    bool follows_phase = false;
  } last_;
  uint64_t events_ = 0;
  bool frees_concurrently_ = false;  // As ZGC does. The heap's growth then says little about allocation.
};

}  // namespace dewar::tool::gcview
