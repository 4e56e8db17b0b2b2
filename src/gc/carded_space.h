// A space whose changed slots can be found from the card table.
#pragma once

#include <span>

#include "gc/heap.h"
#include "gc/space.h"
#include "gc/work_list.h"

namespace dewar::gc {

inline constexpr size_t kCardSize = size_t{1} << kBarrier.card_shift;

// For each card, the object that covers its first byte.
class BlockStarts {
 public:
  BlockStarts() = default;
  BlockStarts(HeapReference* table, uintptr_t space_start)
      : biased_table_(address_of(table) - (space_start / kCardSize * sizeof(HeapReference))) {}

  [[nodiscard]] HeapReference& entry(uintptr_t address) const {
    return *pointer_to<HeapReference>(biased_table_ + (address / kCardSize * sizeof(HeapReference)));
  }
  [[gnu::always_inline]] void record(uintptr_t start, uintptr_t end) const {
#pragma clang loop unroll(disable) vectorize(disable)
    for (uintptr_t card = align_up(start, kCardSize); card < end; card += kCardSize) {
      entry(card) = compress(pointer_to<Object>(start));
    }
  }

 private:
  uintptr_t biased_table_ = 0;
};

class CardedSpace : public Space {
 public:
  enum class Cards : uint8_t { Keep, Clean };

  [[nodiscard]] bool place(Region reserved, size_t small_page_bytes);
  [[nodiscard]] BlockStarts starts() const { return starts_; }
  Block take_object(size_t bytes);
  void clean_all_cards() const;
  [[nodiscard]] heap::Image as_image() const;

  // Calls `visit` once for each slot on a dirty card, and `after_run` after every few cards. Both may dirty cards, and
  // put objects above the top.
  template <typename Visit, typename AfterRun>
  void scan_dirty_cards(Cards cards, const Visit& visit, const AfterRun& after_run) const {
    Region runs[kRunsPerBatch];
    uintptr_t cursor = start();
    while (const size_t count = find_dirty_runs(cursor, cards, runs)) {
      for (const Region run : std::span(runs, count)) {
        scan(run, visit);
        after_run();
      }
    }
  }

 private:
  // Runs are found a batch ahead, so that their cache misses overlap.
  static constexpr size_t kRunsPerBatch = 8;
  size_t find_dirty_runs(uintptr_t& cursor, Cards cards, std::span<Region> runs) const;

  template <typename Visit>
  void scan(Region run, const Visit& visit) const {
    auto* low = pointer_to<HeapReference>(run.start);
    auto* high = pointer_to<HeapReference>(run.end());
    for (uintptr_t address = address_of(expand(starts_.entry(run.start))); address < run.end();) {
      auto* object = pointer_to<Object>(address);
      const Class& klass = *object->klass();
      address += object_size(object, klass);
      visit_all_slots(object, klass, [&](Slots slots) {
        Slots{std::max(slots.begin, low), std::min(slots.end, high)}.for_each(visit);
      });
    }
  }

  Scratch start_table_;
  BlockStarts starts_;
};

}  // namespace dewar::gc
