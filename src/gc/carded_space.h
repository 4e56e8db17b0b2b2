// A space whose changed slots can be found from the card table.
#pragma once

#include <span>

#include "gc/heap.h"
#include "gc/mark_bitmap.h"
#include "gc/space.h"

namespace dewar::gc {

inline constexpr size_t kCardSize = size_t{1} << kBarrier.card_shift;

// For each card, the object or gap that covers its first byte.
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

  // While `marks` is not null, no walk reads an object that lacks its mark: its class, and what it refers to, may be
  // gone.
  void hide_unmarked(const MarkBitmap* marks) { live_ = marks; }
  // The range starts with an object or a gap.
  void for_each_object(Region range, FunctionRef<void(Object*)> visit) const;

  // Makes unused memory below the top fit to be walked over.
  void make_gap(uintptr_t start, uintptr_t end) const {
    write_gap(start, end);
    starts_.record(start, end);
  }

  // Calls `visit` for each run of a few dirty cards in the range, which starts on a card. It may dirty cards.
  template <typename Visit>
  void for_each_dirty_run(Region range, Cards cards, const Visit& visit) const {
    // Runs are found two batches ahead, and the objects that cover their starts one, so that cache misses overlap.
    Region runs[3][kRunsPerBatch];
    std::span<Region> found;
    std::span<Region> fetched;
    uintptr_t cursor = range.start;
    size_t batch = 0;
    do {
      const std::span<Region> ready = std::exchange(fetched, found);
      for (const Region run : fetched) __builtin_prefetch(expand(starts_.entry(run.start)));
      found = runs[batch++ % 3];
      found = found.first(find_dirty_runs(cursor, range.end(), cards, found));
      for (const Region run : ready) visit(run);
    } while (!found.empty() || !fetched.empty());
  }

  // The slots inside `run`, which starts on a card. For a referent, `visit_reference` is given the object.
  template <typename VisitSlots, typename VisitReference>
  void scan(Region run, const VisitSlots& visit_slots, const VisitReference& visit_reference) const {
    auto* low = pointer_to<HeapReference>(run.start);
    auto* high = pointer_to<HeapReference>(run.end());
    const auto clip = [&](Slots slots) { visit_slots(Slots{std::max(slots.begin, low), std::min(slots.end, high)}); };
    for (uintptr_t address = address_of(expand(starts_.entry(run.start))); address < run.end();) {
      if (live_ != nullptr && !live_->has(address)) {
        address = live_->next_set(std::max(address, run.start), run.end());
        continue;
      }
      auto* object = pointer_to<Object>(address);
      if (object->class_id() == 0) [[unlikely]] {
        address += gap_size(object);
        continue;
      }
      const Class& klass = *object->klass();
      address += object_size(object, klass);
      visit_layout(object, klass, clip, clip, [&](Object* reference) {
        if (run.contains(address_of(&referent_of(reference)))) visit_reference(reference);
      });
    }
  }
  template <typename Visit>
  void for_each_slot(Region run, const Visit& visit) const {
    scan(run, [&](Slots slots) { slots.for_each(visit); }, [&](Object* reference) { visit(referent_of(reference)); });
  }
  // Leaves the cards dirty.
  template <typename Visit>
  void for_each_dirty_slot(const Visit& visit) const {
    for_each_dirty_run(used_region(), Cards::Keep, [&](Region run) { for_each_slot(run, visit); });
  }

 private:
  static constexpr size_t kRunsPerBatch = 2;
  size_t find_dirty_runs(uintptr_t& cursor, uintptr_t limit, Cards cards, std::span<Region> runs) const;

  Scratch start_table_;
  BlockStarts starts_;
  const MarkBitmap* live_ = nullptr;
};

}  // namespace dewar::gc
