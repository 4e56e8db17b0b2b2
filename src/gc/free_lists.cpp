// Promotion fills a hole by bumping a pointer, so a worker comes here once for each hole, not for each object.
#include "gc/free_lists.h"

#include <ranges>

namespace dewar::gc {
namespace {

constexpr size_t kSmallestHole = 128;  // A smaller one waits until its neighbours die.
constexpr size_t kAmpleHole = kKiB;
constexpr size_t kLargeObject = 512 * kKiB;
constexpr size_t kSweepStep = kMiB;

size_t list_for(size_t bytes) { return std::bit_width(bytes) - 1; }

}  // namespace

// Small objects take the lowest hole, which packs them together and leaves the high holes whole. A large one takes the
// best fit.
FreeListSpace::Hole* FreeListSpace::find_hole(size_t least, size_t smallest_hole) {
  Hole* best = nullptr;
  for (std::vector<Hole>& holes : std::span(lists_).subspan(list_for(std::max(least, smallest_hole)))) {
    if (holes.empty()) continue;
    if (least < kLargeObject) {
      Hole& lowest = holes.front();
      if (lowest.region().size >= least && (best == nullptr || lowest.start < best->start)) best = &lowest;
      continue;
    }
    for (Hole& hole : holes) {
      if (hole.region().size >= least && (best == nullptr || hole.shifted_size < best->shifted_size)) best = &hole;
    }
    if (best != nullptr) break;
  }
  return best;
}

// From the hole's end, so that what the table of starts says of the rest stays true.
Region FreeListSpace::carve(Hole& hole, size_t wanted) {
  const Region whole = hole.region();
  std::vector<Hole>& holes = lists_[list_for(whole.size)];
  if (&hole == &holes.front()) {
    std::ranges::pop_heap(holes, std::greater{}, &Hole::start);
    holes.pop_back();
  } else {
    hole = holes.back();
    holes.pop_back();
    std::ranges::make_heap(holes, std::greater{}, &Hole::start);
  }
  if (!holes.empty()) __builtin_prefetch(expand(holes.front().start), 1);
  free_bytes_ -= whole.size;
  if (whole.size < kAmpleHole) small_bytes_ -= whole.size;
  const Region rest{whole.start, saturating_difference(whole.size, wanted)};
  write_gap(rest.start, rest.end());
  list_hole(rest);
  const Region taken{rest.end(), whole.size - rest.size};
  store_relaxed(used_bytes_, used_bytes_ + taken.size);
  set_released(taken, false);
  return taken;
}

std::span<uint8_t> FreeListSpace::pages_of(Region range) {
  const size_t first = (range.start - space_.start()) / kHugePageSize;
  return std::span(is_released_)
      .subspan(first, align_up(range.end() - space_.start(), kHugePageSize) / kHugePageSize - first);
}

void FreeListSpace::set_released(Region range, bool is_released) {
  if (released_bytes_ == 0 && !is_released) return;
  for (uint8_t& page : pages_of(range)) {
    if (std::exchange(page, is_released) == is_released) continue;
    store_relaxed(released_bytes_, is_released ? released_bytes_ + kHugePageSize : released_bytes_ - kHugePageSize);
  }
}

void FreeListSpace::list_hole(Region hole) {
  if (hole.size < kSmallestHole) return;
  std::vector<Hole>& holes = lists_[list_for(hole.size)];
  holes.push_back({compress(pointer_to<Object>(hole.start)), static_cast<uint32_t>(hole.size >> reference_shift)});
  std::ranges::push_heap(holes, std::greater{}, &Hole::start);
  free_bytes_ += hole.size;
  if (hole.size < kAmpleHole) small_bytes_ += hole.size;
}

void FreeListSpace::add_hole(uintptr_t start, uintptr_t end) {
  if (end == space_.top()) {
    set_released({start, end - start}, false);
    return space_.set_top(start);
  }
  space_.make_gap(start, end);
  list_hole({start, end - start});
}

void FreeListSpace::forget_holes() {
  for (std::vector<Hole>& holes : lists_) holes = std::vector<Hole>();
  free_bytes_ = small_bytes_ = 0;
}

size_t FreeListSpace::growth_for(size_t bytes) {
  const Locked locked(lock_);
  const Hole* hole = find_hole(bytes, 0);
  if (hole == nullptr) return bytes;
  return std::ranges::count(pages_of({hole->region().end() - bytes, bytes}), 1) * kHugePageSize;
}

Block FreeListSpace::take_object(size_t bytes) {
  const Locked locked(lock_);
  Block block;
  if (Hole* hole = find_hole(bytes, 0)) {
    const Region taken = carve(*hole, bytes);
    block = {taken.start, taken.end(), taken.end()};
    space_.starts().record(block.start, block.end);
  } else {
    block = space_.take_object(bytes);
    store_relaxed(used_bytes_, used_bytes_ + bytes);
  }
  blacken(block.start, block.end);
  return block;
}

Region FreeListSpace::take(size_t least, size_t wanted) {
  const Locked locked(lock_);
  // Small holes are slow to fill. But while they are left empty, small objects cut up the large ones.
  const bool is_riddled = small_bytes_ > footprint() / 64;
  Hole* hole = find_hole(least, is_riddled ? kSmallestHole : kAmpleHole);
  if (hole == nullptr && footprint() + wanted > preferred_extent_) hole = find_hole(least, kSmallestHole);
  if (hole != nullptr) return carve(*hole, wanted);
  store_relaxed(used_bytes_, used_bytes_ + wanted);
  return {space_.take(wanted).start, wanted};
}

void FreeListSpace::finish(Region taken, uintptr_t top) {
  blacken(taken.start, top);
  const size_t rest = taken.end() - top;
  if (rest < kSmallestHole) return space_.make_gap(top, taken.end());
  const Locked locked(lock_);
  store_relaxed(used_bytes_, used_bytes_ - rest);
  add_hole(top, taken.end());
}

void FreeListSpace::compacted(std::span<const Chunk> chunks) {
  forget_holes();
  unswept_ = {};
  set_released(space_.used_region(), false);
  space_.set_top(top_after(chunks, space_));
  used_bytes_ = space_.used();
}

void FreeListSpace::trim(size_t bytes) {
  const Locked locked(lock_);
  space_.trim(bytes);
  // Splitting a huge page pays only if the program is idle.
  const size_t grain = bytes == 0 ? 16 * kPageSize : kHugePageSize;
  for (size_t list = kLists - 1; list >= list_for(grain); --list) {
    for (const Hole& hole : std::views::reverse(lists_[list])) {
      if (space_.used() - released_bytes_ <= bytes) return;
      const Region region = hole.region();
      const uintptr_t start = align_up(region.start + sizeof(Object), kHugePageSize);
      const size_t excess = align_up(space_.used() - released_bytes_ - bytes, kHugePageSize);
      const Region pages{start,
                         std::min(saturating_difference(align_down(region.end(), kHugePageSize), start), excess)};
      if (bytes == 0) discard_memory(pointer_to<Object>(region.start) + 1, region.size - sizeof(Object));
      if (pages.size == 0 || std::ranges::count(pages_of(pages), 0) == 0) continue;
      discard_memory(pointer_to<void>(pages.start), pages.size);
      set_released(pages, true);
    }
  }
}

// The holes are unmarked too, so the sweep finds them again, joined to their dead neighbours.
void FreeListSpace::begin_sweep() {
  forget_holes();
  unswept_ = space_.used_region();
}

bool FreeListSpace::sweep(const MarkBitmap& marks) {
  const Locked locked(lock_);
  const uintptr_t end = unswept_.end();
  const uintptr_t stop = std::min(unswept_.start + kSweepStep, end);
  uintptr_t cursor = unswept_.start;
  while ((cursor = marks.next_clear(cursor, stop)) < stop) {
    const uintptr_t dead = std::exchange(cursor, marks.next_set(cursor, end));
    poison({dead, cursor - dead});
    add_hole(dead, cursor);
    if (cursor >= stop) break;
  }
  unswept_ = {cursor, end - cursor};
  // Until the end, the holes that have yet to be found again would count as used.
  const size_t unlisted = space_.used() - free_bytes_;
  store_relaxed(used_bytes_, cursor == end ? unlisted : std::min(used_bytes_, unlisted));
  return cursor != end;
}

}  // namespace dewar::gc
