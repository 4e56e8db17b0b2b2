// The background thread: it runs concurrent cycles, prepares pages, and collects a program that has gone idle.
#include <climits>

#include "base/options.h"
#include "base/system.h"
#include "gc/heap_state.h"

namespace dewar::heap {
namespace {

constexpr size_t kWorthReturning = 32 * kMiB;

// Inside a pause.
bool ensure_background_thread(Heap& heap) {
  if (!gc::may_start_threads()) return false;
  if (!heap.has_background_thread) heap.has_background_thread = heap.host.start_background_thread();
  return heap.has_background_thread;
}

void announce_end_of_cycle(Heap& heap) {
  fetch_add(heap.cycles_ended, 1);
  futex_wake(heap.cycles_ended, INT_MAX);
}

void await_end_of_cycle(Heap& heap, Mutator& mutator, uint32_t cycle) {
  for (uint32_t ended = 0; static_cast<int32_t>(cycle - (ended = load_acquire(heap.cycles_ended))) > 0;) {
    heap.host.step_aside(mutator, [&] { futex_wait(heap.cycles_ended, ended); });
  }
}

// Between its steps a pause may come, and may abandon the cycle.
void advance_cycle(Heap& heap, Mutator& mutator) {
  const gc::Phase phase = heap.collector.phase();
  if (!heap.collector.advance([&] { return heap.host.is_awaited(mutator); })) {
    heap.host.step_aside(mutator, [] {});
  } else if (phase == gc::Phase::Sweeping) {
    heap.log.sweep_ends();
    announce_end_of_cycle(heap);
  } else {
    const uint32_t cycle = heap.cycles_started;
    heap.host.pause(mutator, [&] {
      if (heap.collector.phase() != gc::Phase::Marking || heap.cycles_started != cycle) return;
      collect(heap, heap.collector.collection_to_end_marking(), CollectionCause::Remark, 0);
    });
  }
}

// Sleeps for the interval, unless there is work. True if the process did next to nothing meanwhile.
bool sleep_while_idle(Heap& heap, Mutator& mutator) {
  constexpr int64_t kBusyOneIn = 50;
  const int64_t interval = options.IdleGCInterval != 0 ? options.IdleGCInterval * 1'000'000 : kNoTimeout;
  const uint32_t summons = heap.summons;
  const uint64_t collections = heap.collections;
  const int64_t busy_before = gc::process_time().total();
  bool was_woken = false;
  heap.host.step_aside(mutator, [&] { was_woken = futex_wait(heap.summons, summons, interval); });
  return !was_woken && heap.collections == collections &&
         gc::process_time().total() - busy_before < interval / kBusyOneIn;
}

// Whether an idle program is worth collecting again. Soon, if the heap has grown since the last time; but a program
// that only ticks over is left alone for longer and longer.
class IdleSchedule {
 public:
  // After each idle interval.
  bool is_due(const Heap& heap) {
    committed_before_ = heap.collector.committed();
    const bool has_grown = committed_before_ > committed_ + std::max(8 * kMiB, committed_ / 8);
    is_settling_ |= heap.collections != collections_ && (has_grown || ++waited_ > patience_);
    return is_settling_;
  }

  void settled(const Heap& heap) {
    const size_t committed = heap.collector.committed();
    patience_ = committed < committed_before_ / 16 * 15 ? kLeastPatience : std::min(2 * patience_, kMostPatience);
    is_settling_ = false;
    waited_ = 0;
    collections_ = heap.collections;
    committed_ = committed;
  }

 private:
  static constexpr int kLeastPatience = 6, kMostPatience = 360;  // In intervals.

  bool is_settling_ = false;  // Which may take several collections.
  uint64_t collections_ = 0;
  size_t committed_ = 0;
  size_t committed_before_ = 0;  // The latest collection.
  int patience_ = kLeastPatience;
  int waited_ = 0;
};

}  // namespace

// A program that stays small, and needs no concurrent cycle, never has the thread.
void call_background_thread(Heap& heap, const gc::Pause& pause, size_t used_before) {
  const bool may_return_memory =
      options.IdleGCInterval != 0 && used_before > std::max(kWorthReturning, options.InitialHeapSize);
  const bool has_work = pause.starts_cycle || heap.collector.has_pages_to_prepare();
  if (has_work || may_return_memory) ensure_background_thread(heap);
  if (pause.starts_cycle) ++heap.cycles_started;
  if (pause.abandons_cycle) announce_end_of_cycle(heap);
  if (!has_work) return;
  fetch_add(heap.summons, 1);
  futex_wake(heap.summons, 1);
}

void work_in_background(Mutator& mutator) {
  Heap& heap = *the_heap;
  for (IdleSchedule idle;;) {
    if (const Region pages = heap.collector.take_pages_to_prepare(); pages.size != 0) {
      heap.host.step_aside(mutator, [&] { gc::prepare_pages(pages); });
    } else if (heap.collector.phase() != gc::Phase::Idle) {
      advance_cycle(heap, mutator);
    } else if (sleep_while_idle(heap, mutator) && idle.is_due(heap)) {
      heap.host.pause(mutator, [&] {
        collect(heap, heap.collector.collection_of_old(CollectionCause::Idle), CollectionCause::Idle, 0);
        if (!heap.collector.has_more_to_free()) idle.settled(heap);
      });
    }
  }
}

void collect_concurrently(Mutator& mutator, CollectionCause cause) {
  Heap& heap = *the_heap;
  const bool waits = cause == CollectionCause::Explicit;
  // The first young collection only promotes, unless nothing is young. A cycle that is under way does not count.
  for (bool is_done = false; !is_done;) {
    uint32_t cycle = 0;
    heap.host.pause(mutator, [&] {
      const uint32_t earlier = heap.cycles_started;
      if (heap.collector.collection_of_old(cause) == Collection::Full || !ensure_background_thread(heap)) {
        collect(heap, Collection::Full, cause, 0);
        is_done = true;
      } else if (heap.collector.phase() == gc::Phase::Idle) {
        collect(heap, Collection::Young, cause, 0);
        if (heap.cycles_started == earlier) collect(heap, Collection::Young, cause, 0);
        is_done = heap.cycles_started != earlier;
      } else {
        is_done = !waits;
      }
      cycle = heap.cycles_started;
    });
    if (waits) await_end_of_cycle(heap, mutator, cycle);
  }
}

}  // namespace dewar::heap
