// An object's new address is that of its bitmap cell plus the live words before it in the cell. No object is read to
// find it, so references are adjusted and objects moved in the same pass.
#include "gc/compactor.h"

#include <cstring>

#include "gc/root_set.h"

// Every x86-64 processor that runs OpenJDK 17 in practice counts bits in one instruction.
#ifdef __x86_64__
#define COUNTS_BITS [[gnu::target("popcnt")]]
#else
#define COUNTS_BITS
#endif

namespace dewar::gc {
namespace {

constexpr size_t kCellSpan = MarkBitmap::kCellSpan;

class Slide {
 public:
  Slide(const MarkBitmap& marks, const Scratch& destinations, const CardedSpace& old)
      : marks_(marks),
        destinations_(destinations.as<uint32_t>()),
        base_(old.start()),
        first_gap_(marks.next_clear(old.start(), old.top())),
        starts_(old.starts()) {}

  // Returns where the next space's objects go.
  [[nodiscard]] COUNTS_BITS uintptr_t plan(Region used, uintptr_t destination) const {
    for (uintptr_t address = used.start; address < used.end(); address += kCellSpan) {
      const uint64_t cell = marks_.cell(address);
      if (cell == 0) continue;
      if (address + kCellSpan > first_gap_) destination_of(address) = destination >> kReferenceShift;
      destination += std::popcount(cell) * kObjectAlignment;
    }
    return destination;
  }

  [[gnu::always_inline]] void adjust(HeapReference& slot) const {
    const uintptr_t address = address_of(expand(slot));
    if (address < first_gap_) return;
    const int words_before = __builtin_popcountll(marks_.cell(address) & (MarkBitmap::bit(address) - 1));
    slot = static_cast<HeapReference>(destination_of(address) + words_before);
  }
  void adjust(Object*& root) const {
    if (address_of(root) < first_gap_) return;  // A store would copy a page of the snapshot.
    HeapReference reference = compress(root);
    adjust(reference);
    root = expand(reference);
  }

  // Adjacent live objects move together, in pieces small enough to be still in the cache after their adjustment.
  [[nodiscard, gnu::flatten]] COUNTS_BITS uintptr_t move(Region used, uintptr_t destination) const {
    constexpr size_t kPiece = 16 * kKiB;
    const Slide local = *this;
    for (uintptr_t start = used.start; (start = marks_.next_set(start, used.end())) < used.end();) {
      const uintptr_t limit = marks_.next_clear(start, std::min(start + kPiece, used.end()));
      const uintptr_t distance = start - destination;
      uintptr_t end = start;
      while (end < limit) {
        auto* object = pointer_to<Object>(end);
        const Class& klass = *object->klass();
        const size_t size = object_size(object, klass);
        __builtin_prefetch(pointer_to<char>(end + size + 256));
        visit_all_slots(object, klass,
                        [&](Slots slots) { slots.for_each([&](HeapReference& slot) { local.adjust(slot); }); });
        if (distance != 0) local.starts_.record(end - distance, end - distance + size);
        end += size;
      }
      if (distance != 0) std::memmove(pointer_to<char>(destination), pointer_to<char>(start), end - start);
      destination += end - start;
      start = end;
    }
    return destination;
  }

 private:
  [[nodiscard]] uint32_t& destination_of(uintptr_t address) const {
    return destinations_[(address - base_) / kCellSpan];
  }

  MarkBitmap marks_;
  uint32_t* destinations_;
  uintptr_t base_;
  uintptr_t first_gap_;  // Nothing below it moves.
  BlockStarts starts_;
};

}  // namespace

bool Compactor::reserve(const Generations& spaces) {
  return destinations_.reserve(spaces.movable_region().size / kCellSpan * sizeof(uint32_t));
}

void Compactor::compact(Host& host, Generations& spaces, References& references, const MarkBitmap& marks) {
  const Slide slide(marks, destinations_, spaces.old);
  uintptr_t planned_top = spaces.old.start();
  for (const Space* space : spaces.movable_spaces()) planned_top = slide.plan(space->used_region(), planned_top);

  host.visit_thread_roots([&](Object*& root) { slide.adjust(root); });
  slide.adjust(references.pending());
  for_each_root([&](Root& root) { slide.adjust(root.object); });
  spaces.image.scan_dirty_cards(CardedSpace::Cards::Keep, [&](HeapReference& slot) { slide.adjust(slot); }, [] {});

  uintptr_t top = spaces.old.start();
  for (const Space* space : spaces.movable_spaces()) top = slide.move(space->used_region(), top);
  CHECK(top == planned_top);

  spaces.old.clean_all_cards();
  for (Space* space : spaces.movable_spaces()) space->set_top(space == &spaces.old ? top : space->start());
  prune_remembered_roots();
  destinations_.release();
}

}  // namespace dewar::gc
