// The engine of every trace: copying or marking, on one worker or many, in a pause or beside the program. A worker
// drains a private stack, with no atomic instruction, and gives its oldest work to a pool when another is hungry.
#pragma once

#include <climits>

#include "gc/space.h"
#include "gc/work_list.h"
#include "gc/workers.h"

namespace dewar::gc {

// A worker that shares looks up from its stack after this many items.
inline constexpr uint32_t kItemsBetweenLooks = 128;

template <typename Item>
class WorkPool {
 public:
  // Each worker that arrives calls `start(worker)`, which gives its tracer and may seed it. A tracer has `drain()`,
  // and `refill(pool)`, which calls take(). The trace ends when there is no work, or at
  // interrupt().
  template <typename Start>
  void trace(Workers& workers, const Start& start) {
    busy_ = 1;
    is_interrupted_ = false;
    workers.run([&](size_t worker) {
      if (worker != 0) fetch_add(busy_, 1);
      auto& tracer = start(worker);
      do {
        tracer.drain();
      } while (tracer.refill(*this));
    });
  }

  // Outside a trace.
  [[nodiscard]] bool is_empty() const { return items_.empty() && slices_.is_empty(); }
  void release() {
    items_ = std::vector<Item>();
    slices_ = {};
  }

  [[gnu::always_inline]] void share_if_wanted(WorkStack<Item>& stack, ArraySlices& slices) {
    if (!load_relaxed(is_wanted_)) [[likely]]
      return;
    constexpr size_t kLargestGift = 1024;
    if (!slices.is_empty()) {
      give({}, slices.split());
    } else if (stack.size() >= 2) {
      give(stack.take_oldest(std::min(stack.size() / 2, kLargestGift)));
    }
  }
  [[gnu::noinline]] void give(std::span<const Item> items, Slots elements = {}) {
    const Locked locked(lock_);
    items_.insert(items_.end(), items.begin(), items.end());
    if (elements.count() != 0) slices_.add(elements);
    store_relaxed(is_wanted_, false);
    announce();
  }
  void give_all(WorkStack<Item>& stack, ArraySlices& slices) {
    give(stack.take_oldest(stack.size()));
    const Locked locked(lock_);
    slices.move_to(slices_);
  }
  // Workers give all their work back, and it waits for the next trace.
  void interrupt() {
    const Locked locked(lock_);
    store_relaxed(is_interrupted_, true);
    announce();
  }
  [[nodiscard]] bool is_interrupted() const { return load_relaxed(is_interrupted_); }

  // For a worker that has run dry. Waits for work; false if the trace is over.
  bool take(WorkStack<Item>& stack, ArraySlices& slices) {
    stack.rewind();
    for (bool is_busy = true;; is_busy = false) {
      uint32_t seen = 0;
      {
        const Locked locked(lock_);
        if (is_interrupted_) return false;
        if (!is_empty()) {
          if (!is_busy) fetch_add(busy_, 1);
          hand_out(stack, slices);
          return true;
        }
        if (is_busy && fetch_add(busy_, -1U) == 1) announce();
        if (load_relaxed(busy_) == 0) return false;
        store_relaxed(is_wanted_, true);
        seen = changes_;
      }
      wait_for_change(changes_, seen, sleepers_);
    }
  }
  // Before a worker traces alone.
  void stop_sharing() { is_wanted_ = false; }

 private:
  void announce() {
    fetch_add(changes_, 1);
    if (load_acquire(sleepers_) != 0) futex_wake(changes_, INT_MAX);
  }

  void hand_out(WorkStack<Item>& stack, ArraySlices& slices) {
    constexpr size_t kLargestHelping = 96;
    if (items_.empty()) return slices_.move_one_to(slices);
    const size_t kept = items_.size() - std::min((items_.size() + 1) / 2, kLargestHelping);
    for (const Item item : std::span(items_).subspan(kept)) stack.push(item);
    items_.resize(kept);
  }

  // Read by every worker, and seldom written.
  alignas(kCacheLine) bool is_wanted_ = false;
  bool is_interrupted_ = false;

  alignas(kCacheLine) Mutex lock_;
  uint32_t busy_ = 0;
  uint32_t changes_ = 0;
  uint32_t sleepers_ = 0;
  std::vector<Item> items_;
  ArraySlices slices_;
};

// A stack for each worker, each large enough for the worst case.
template <typename Item>
class WorkerStacks {
 public:
  [[nodiscard]] bool reserve(size_t workers, size_t items) {
    stride_ = align_up(items, kPageSize);
    return memory_.reserve(workers * stride_ * sizeof(Item));
  }
  [[nodiscard]] WorkStack<Item> of(size_t worker) const {
    return WorkStack<Item>(memory_.as<Item>() + (worker * stride_));
  }
  void release() const { memory_.release(); }

 private:
  Scratch memory_;
  size_t stride_ = 0;
};

}  // namespace dewar::gc
