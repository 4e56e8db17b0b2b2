// A thread's frames, as of its last step.
#pragma once

#include "runtime/frames.h"
#include "runtime/probes/probe.h"
#include "services/trace/objects.h"

namespace dewar::trace {

class Stack {
 public:
  Stack(MethodArea& area, Objects& objects) : area_(area), objects_(objects) {}

  // The thread is the caller's own, and takes `step` in its newest frame; or, with none, it is stopped in a pause.
  void read(Thread& thread, const Probe* step);
  // Records what has changed since the last call.
  void record_changes(Records& records, Number thread);

  [[nodiscard]] uint64_t hash() const { return frames_.empty() ? 0 : frames_.back().hash; }
  void add_references(std::vector<Number>& roots) const;  // Newest first.

 private:
  struct Place {
    Method* method;
    uint32_t bytecode_index;
    InterpreterFrame* interpreted;

    bool operator==(const Place&) const = default;
  };
  struct Frame {
    Place place;
    List description;
    std::vector<Number> references;
    uint64_t hash;  // Of it and its callers.
  };

  void push(const Place& place, const Probe* step);

  MethodArea& area_;
  Objects& objects_;
  std::vector<Frame> frames_;  // Oldest first.
  size_t recorded_count_ = 0;
  size_t unchanged_count_ = 0;
};

}  // namespace dewar::trace
