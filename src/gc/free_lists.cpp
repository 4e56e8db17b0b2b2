// Promotion fills a hole by bumping a pointer, so a worker comes here once for each hole, not for each object.
#include "gc/free_lists.h"

namespace dewar::gc {
namespace {

constexpr size_t kSmallestHole = 128;  // A smaller one waits until its neighbours die.
constexpr size_t kAmpleHole = kKiB;
constexpr size_t kSweepStep = kMiB;

size_t list_for(size_t bytes) { return std::bit_width(bytes) - 1; }

}  // namespace

// From the lowest list that has one, so that large holes stay whole.
FreeListSpace::Hole* FreeListSpace::find_hole(size_t least, size_t smallest_hole) {
  constexpr size_t kLongestSearch = 32;
  for (size_t list = list_for(std::max(least, smallest_hole)); list < kLists; ++list) {
    std::vector<Hole>& holes = lists_[list];
    for (size_t depth = 1; depth <= std::min(holes.size(), kLongestSearch); ++depth) {
      if (Hole& hole = holes[holes.size() - depth]; hole.region().size >= least) return &hole;
    }
  }
  return nullptr;
}

// From the hole's end, so that what the table of starts says of the rest stays true.
Region FreeListSpace::carve(Hole& hole, size_t wanted) {
  const Region whole = hole.region();
  std::vector<Hole>& holes = lists_[list_for(whole.size)];
  hole = holes.back();
  holes.pop_back();
  if (!holes.empty()) __builtin_prefetch(expand(holes.back().start), 1);
  free_bytes_ -= whole.size;
  const Region rest{whole.start, saturating_difference(whole.size, wanted)};
  write_gap(rest.start, rest.end());
  list_hole(rest);
  const Region taken{rest.end(), whole.size - rest.size};
  store_relaxed(used_bytes_, used_bytes_ + taken.size);
  return taken;
}

void FreeListSpace::list_hole(Region hole) {
  if (hole.size < kSmallestHole) return;
  lists_[list_for(hole.size)].push_back(
      {compress(pointer_to<Object>(hole.start)), static_cast<uint32_t>(hole.size >> reference_shift)});
  free_bytes_ += hole.size;
}

void FreeListSpace::add_hole(uintptr_t start, uintptr_t end) {
  if (end == space_.top()) return space_.set_top(start);
  space_.make_gap(start, end);
  list_hole({start, end - start});
}

void FreeListSpace::forget_holes() {
  for (std::vector<Hole>& holes : lists_) holes = {};
  free_bytes_ = 0;
}

size_t FreeListSpace::growth_for(size_t bytes) {
  const Locked locked(lock_);
  return find_hole(bytes, 0) != nullptr ? 0 : bytes;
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
  Hole* hole = find_hole(least, kAmpleHole);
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
  space_.set_top(top_after(chunks, space_));
  used_bytes_ = space_.used();
}

void FreeListSpace::trim(size_t bytes) {
  const Locked locked(lock_);
  space_.trim(bytes);
  size_t resident = footprint();
  for (size_t list = kLists - 1; list >= list_for(64 * kKiB); --list) {
    for (const Hole& hole : lists_[list]) {
      if (resident <= bytes) return;
      const Region region = hole.region();
      discard_memory(pointer_to<Object>(region.start) + 1, region.size - sizeof(Object));
      resident -= region.size;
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
  const size_t unlisted = footprint() - free_bytes_;
  store_relaxed(used_bytes_, cursor == end ? unlisted : std::min(used_bytes_, unlisted));
  return cursor != end;
}

}  // namespace dewar::gc
