// An object's new address is that of its bitmap cell plus the live words before it in the cell. No object is read to
// find it, so a chunk's references are adjusted and its objects moved while it is in the cache, and workers need only
// wait, before the move, for the chunks that lie where theirs will go.
#include "gc/compactor.h"

#include <sched.h>

#include <cstring>

#include "gc/observer.h"
#include "gc/regions.h"
#include "gc/root_set.h"

namespace dewar::gc {
namespace {

constexpr size_t kCellSpan = MarkBitmap::kCellSpan;
constexpr size_t kChunkSize = 64 * kKiB;

class Slide {
 public:
  Slide(const MarkBitmap& marks, const Scratch& destinations, const CardedSpace& old)
      : marks_(marks),
        destinations_(destinations.as<uint32_t>()),
        base_(old.start()),
        old_top_(old.top()),
        first_gap_(marks.next_clear(old.start(), old.top())),
        starts_(old.starts()) {}

  // Both plans add a space's chunks, and return where the next space's objects go.
  [[nodiscard]] COUNTS_BITS uintptr_t plan(Region used, uintptr_t destination, std::vector<Chunk>& chunks) const {
    for (uintptr_t address = used.start, next = destination; address < used.end(); address += kCellSpan) {
      const uint64_t cell = marks_.cell(address);
      if (cell == 0) continue;
      if (address + kCellSpan > first_gap_) destination_of(address) = next >> reference_shift;
      next += std::popcount(cell) * kWordSize;
    }
    for (uintptr_t start = used.start; (start = marks_.next_set(start, used.end())) < used.end();) {
      const uintptr_t end = boundary_from(align_up(start + kChunkSize, kCardSize), used.end());
      const uintptr_t low = align_down(start, kCellSpan);
      const uintptr_t high = align_down(end, kCellSpan);
      const size_t live = marks_.marked_bytes({low, high - low}) + live_before(end) - live_before(start);
      chunks.push_back({start, end, destination, live});
      destination += live;
      start = end;
    }
    return destination;
  }

  // The objects that start in one cell stay together, so a cell's destination can skip to the next region.
  [[nodiscard]] COUNTS_BITS uintptr_t plan_regions(Region used, uintptr_t destination, size_t region_size,
                                                   std::vector<Chunk>& chunks) const {
    const auto next_region = [&](uintptr_t address) { return base_ + align_up(address - base_, region_size); };
    const size_t earlier_chunks = chunks.size();
    for (uintptr_t start = used.start; (start = marks_.next_set(start, used.end())) < used.end();) {
      const uintptr_t cell_end = std::min(align_down(start, kCellSpan) + kCellSpan, used.end());
      size_t live = 0;
      bool is_humongous = false;
      uintptr_t end = start;
      for (uintptr_t at = start; at < cell_end; at = end < cell_end ? marks_.next_set(end, cell_end) : end) {
        const size_t size = size_of(pointer_to<Object>(at));
        is_humongous = RegionSpace::is_humongous(size, region_size);
        live += size;
        end = at + size;
      }
      const bool opens_region = is_humongous || destination + live > next_region(destination);
      if (opens_region) destination = next_region(destination);
      destination_of(start) = (destination - live_before(start)) >> reference_shift;
      if (opens_region || chunks.size() == earlier_chunks || chunks.back().live_bytes >= kChunkSize) {
        chunks.push_back({start, end, destination, 0});
      }
      chunks.back().end = end;
      chunks.back().live_bytes += live;
      destination = is_humongous ? next_region(destination + live) : destination + live;
      start = end;
    }
    return destination;
  }

  [[gnu::always_inline]] void adjust(HeapReference& slot) const {
    const uintptr_t address = uintptr_t{std::to_underlying(slot)} << shift_;
    if (address < first_gap_) return;
    slot = static_cast<HeapReference>(destination_of(address) + (live_before(address) >> shift_));
  }
  void adjust(Object*& root) const {
    if (address_of(root) < first_gap_) return;  // A store would copy a page of the snapshot.
    HeapReference reference = compress(root);
    adjust(reference);
    root = expand(reference);
  }

  [[gnu::flatten]] COUNTS_BITS void adjust(const Chunk& chunk) const {
    const Slide local = *this;
    for_each_run(chunk, [&](uintptr_t address, uintptr_t end, uintptr_t destination) {
      const uintptr_t distance = address - destination;
      while (address < end) {
        auto* object = pointer_to<Object>(address);
        const Class& klass = *object->klass();
        const size_t size = object_size(object, klass);
        __builtin_prefetch(pointer_to<char>(address + size + 256));
        visit_all_slots(object, klass,
                        [&](Slots slots) { slots.for_each([&](HeapReference& slot) { local.adjust(slot); }); });
        if (distance != 0) local.starts_.record(address - distance, address - distance + size);
        address += size;
      }
    });
  }

  void move(const Chunk& chunk) const {
    for_each_run(chunk, [](uintptr_t start, uintptr_t end, uintptr_t destination) {
      if (destination == start) return;
      std::memmove(pointer_to<char>(destination), pointer_to<char>(start), end - start);
      if (heap_observer.moved != nullptr) heap_observer.moved(start, destination, end - start);
    });
  }

 private:
  [[nodiscard]] uint32_t& destination_of(uintptr_t address) const {
    return destinations_[(address - base_) / kCellSpan];
  }
  // In the same cell.
  [[nodiscard, gnu::always_inline]] size_t live_before(uintptr_t address) const {
    return __builtin_popcountll(marks_.cell(address) & (MarkBitmap::bit(address) - 1)) * kWordSize;
  }

  // The first address from this card on that is known to be inside no live object.
  [[nodiscard]] uintptr_t boundary_from(uintptr_t card, uintptr_t limit) const {
    if (card >= limit) return limit;
    if (card >= old_top_ || !marks_.has(card)) return marks_.next_clear(card, limit);
    Object* covering = expand(starts_.entry(card));
    return address_of(covering) + size_of(covering);
  }

  // Adjacent live objects move together.
  template <typename Visit>
  [[gnu::always_inline]] void for_each_run(const Chunk& chunk, const Visit& visit) const {
    uintptr_t destination = chunk.destination;
    for (uintptr_t start = chunk.start; (start = marks_.next_set(start, chunk.end)) < chunk.end;) {
      const uintptr_t end = marks_.next_clear(start, chunk.end);
      visit(start, end, destination);
      destination += end - start;
      start = end;
    }
  }

  MarkBitmap marks_;
  uint32_t* destinations_;
  uintptr_t base_;
  uintptr_t old_top_;
  uintptr_t first_gap_;  // Nothing below it moves.
  BlockStarts starts_;
  int shift_ = reference_shift;
};

// Chunks are claimed in order and wait only for earlier ones, so the earliest unfinished one never waits.
void move_chunks(const Slide& slide, std::span<const Chunk> chunks, Workers& workers) {
  std::vector<uint8_t> has_left(chunks.size());
  workers.for_each(chunks.size(), [&](size_t index) {
    const Chunk& chunk = chunks[index];
    slide.adjust(chunk);
    size_t in_way = std::ranges::upper_bound(chunks, chunk.destination, {}, &Chunk::end) - chunks.begin();
    for (; in_way < index && chunks[in_way].start < chunk.destination + chunk.live_bytes; ++in_way) {
      while (load_acquire(has_left[in_way]) == 0) sched_yield();
    }
    slide.move(chunk);
    store_release(has_left[index], 1);
  });
}

}  // namespace

bool Compactor::reserve(const Generations& spaces) {
  return destinations_.reserve(spaces.movable_region().size / kCellSpan * sizeof(uint32_t));
}

void Compactor::compact(Host& host, Generations& spaces, OldSpace& old, const MarkBitmap& marks, Workers& workers) {
  const Slide slide(marks, destinations_, spaces.old);
  std::vector<Chunk> chunks;
  uintptr_t top = spaces.old.start();
  for (const Space* space : spaces.movable_spaces()) {
    top = old.region_size() == 0 ? slide.plan(space->used_region(), top, chunks)
                                 : slide.plan_regions(space->used_region(), top, old.region_size(), chunks);
  }
  CHECK(top < spaces.old.reserved().end());

  host.visit_thread_roots([&](Object*& root) { slide.adjust(root); });
  slide.adjust(References::pending());
  for_each_root([&](Root& root) { slide.adjust(root.object); });
  spaces.image.for_each_dirty_slot([&](HeapReference& slot) { slide.adjust(slot); });
  move_chunks(slide, chunks, workers);

  spaces.old.clean_all_cards();
  old.compacted(chunks);
  for (Space* space : spaces.movable_spaces()) {
    if (space != &spaces.old) space->set_top(space->start());
  }
  prune_remembered_roots();
  destinations_.release();
}

}  // namespace dewar::gc
