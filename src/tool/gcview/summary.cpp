#include "tool/gcview/summary.h"

#include <algorithm>

namespace dewar::tool::gcview {
namespace {

void widen(std::optional<Change>& envelope, const std::optional<Change>& later) {
  if (!later) return;
  const Change first = envelope.value_or(*later);
  envelope = {std::max(first.before, later->before), std::min(first.after, later->after),
              std::max(first.capacity, later->capacity)};
}

void raise(Change& peak, const std::optional<Change>& change) {
  if (!change) return;
  peak = {std::max({peak.before, change->before, change->after}), std::max(peak.after, change->after),
          std::max(peak.capacity, change->capacity)};
}

// Real logs have a few dozen groups. One that has more cannot take memory without end.
Group& group_for(std::vector<Group>& groups, const Event& event) {
  constexpr size_t kMostGroups = 100;
  const auto found = std::ranges::find_if(
      groups, [&](const Group& group) { return group.kind == event.kind && group.cause == event.cause; });
  if (found != groups.end()) return *found;
  if (groups.size() < kMostGroups) return groups.emplace_back(Group{event.kind, event.cause, event.scope()});
  if (groups.size() == kMostGroups) groups.push_back({.kind = "Others"});
  return groups.back();
}

// Logs give any two of the heap and its generations.
void complete_generations(Event& event) {
  if (!event.heap || (!event.young && !event.old)) return;
  const auto rest = [&](const Change& part) {
    return Change{std::max(0.0, event.heap->before - part.before), std::max(0.0, event.heap->after - part.after),
                  part.capacity == 0 ? 0 : std::max(0.0, event.heap->capacity - part.capacity)};
  };
  if (!event.young) event.young = rest(*event.old);
  if (!event.old) event.old = rest(*event.young);
}

double growth(const Change& earlier, const Change& later) { return std::max(0.0, later.before - earlier.after); }

}  // namespace

void Slice::join(const Slice& later) {
  end = std::max(end, later.end);
  paused += later.paused;
  allocated += later.allocated;
  promoted += later.promoted;
  for (size_t scope = 0; scope < longest.size(); ++scope)
    longest[scope] = std::max(longest[scope], later.longest[scope]);
  widen(heap, later.heap);
  widen(young, later.young);
  widen(old, later.old);
  if (later.floor) floor = std::min(floor.value_or(*later.floor), *later.floor);
}

void Summary::add(Event event) {
  complete_generations(event);
  if (last_.run != event.run) {
    last_ = {.run = event.run};
    if (event.scope() == Scope::Young && event.old && event.old->before == 0) clock.note_start_of_run();
    // A run's first collection meets all that it has allocated.
    if (clock.has_start_of_run()) last_.heap = Change{};
  }
  if (event.start) event.start = std::max(*event.start, clock.start());
  // JDK 8's form hands over a pause late, when the next run may have begun.
  if (event.run == clock.run())
    clock.note_event(event.start.transform([&](double time) { return time + event.seconds; }));
  if (event.is_pause || !event.heap || event.seconds != 0) {
    Group& group = group_for(event.is_pause ? pauses : phases, event);
    group.durations.add(event.seconds);
    if (!event.is_pause && event.start) group.spans.add({*event.start, *event.start + event.seconds});
  }
  if (!event.is_pause) {
    last_.follows_phase = true;
    if (!event.heap) return;
  }

  const double start = event.start.value_or(clock.has_time() ? clock.end() : static_cast<double>(++events_));
  Slice slice{.start = start, .end = event.start ? start + event.seconds : start, .run = event.run};
  if (event.is_pause) {
    slice.paused = event.seconds;
    slice.longest[static_cast<size_t>(event.scope())] = event.seconds;
  }
  if (event.heap) measure_flow(event, slice);
  for (size_t trouble = 0; trouble < kTroubles; ++trouble) troubles[trouble] += event.troubles[trouble] ? 1 : 0;
  timeline.add(slice);
}

void Summary::measure_flow(Event& event, Slice& slice) {
  const Scope scope = event.scope();
  const Change& heap = *event.heap;
  // The generations are counted apart, because a concurrent sweep may have shrunk the old one meanwhile.
  const bool has_generations = event.young && last_.young;
  frees_concurrently_ |= !event.is_pause;
  if (frees_concurrently_) {
    allocated.reset();
  } else if (has_generations || (last_.heap && !last_.young)) {
    slice.allocated = has_generations ? growth(*last_.young, *event.young) + growth(*last_.old, *event.old)
                                      : growth(*last_.heap, heap);
    allocated = allocated.value_or(0) + slice.allocated;
  }
  if (scope == Scope::Young && event.old) {
    const Change humongous = event.humongous.value_or(Change{});
    slice.promoted = std::max(0.0, (event.old->after - humongous.after) - (event.old->before - humongous.before));
    promoted = promoted.value_or(0) + slice.promoted;
    // The young capacity is Eden and one survivor space, so what Eden held bounds the size of that space.
    if (!event.survivors && has_generations && last_.young->capacity == event.young->capacity) {
      event.survivors = {0, event.young->after, event.young->capacity - growth(*last_.young, *event.young)};
    }
    if (event.survivors && event.survivors->capacity > 0 && slice.promoted > 0 &&
        event.survivors->after >= 0.97 * event.survivors->capacity) {
      event.troubles.set(kSurvivorOverflow);
    }
  }
  const Change& tenured = event.old ? *event.old : heap;
  if (scope == Scope::Full && tenured.capacity > 0 && tenured.after > 0.9 * tenured.capacity &&
      heap.after > 0.8 * heap.before && event.cause != "System.gc()") {
    event.troubles.set(kFullHeap);
  }
  const bool is_comparable = event.old || !last_.old;
  if (is_comparable && (scope == Scope::Full || scope == Scope::Mixed || last_.follows_phase))
    slice.floor = tenured.after;
  if (scope != Scope::Other) last_.follows_phase = false;

  slice.heap = last_.heap = heap;
  if (event.young) {
    slice.young = last_.young = event.young;
    slice.old = last_.old = event.old;
  }
  raise(peak_heap, slice.heap);
  raise(peak_young, slice.young);
  raise(peak_old, slice.old);
}

Distribution Summary::all_pauses() const {
  Distribution all;
  for (const Group& group : pauses) all.add(group.durations);
  return all;
}

std::optional<double> Summary::seconds() const {
  return clock.end() > clock.start() ? std::optional(clock.end() - clock.start()) : std::nullopt;
}

std::optional<double> Summary::throughput_percent() const {
  // The short form of ZGC's log has its cycles but not its pauses.
  if (pauses.empty() && frees_concurrently_) return std::nullopt;
  return seconds().transform([&](double all) { return 100 * std::max(0.0, 1 - (all_pauses().total() / all)); });
}

}  // namespace dewar::tool::gcview
