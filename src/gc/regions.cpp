// Taking and freeing regions, their remembered sets, and what follows a concurrent marking.
#include "gc/regions.h"

#include <cstring>

#include "base/options.h"
#include "gc/forwarding.h"

namespace dewar::gc {
namespace {

constexpr size_t kMostLivePercent = 85;  // A fuller region is not worth copying.
constexpr size_t kWastePercent = 5;
constexpr size_t kMostHumongousCards = 64;  // An array that more cards refer to is left to the marker.
constexpr size_t kRememberedPiece = 64 * kKiB;

}  // namespace

RegionSpace::RegionSpace(CardedSpace& space, size_t region_size)
    : SweptSpace(space),
      start_(space.start()),
      shift_(std::countr_zero(region_size)),
      states_((space.reserved().size - Space::kOverrun) / region_size),
      interests_(states_.size()) {}

size_t RegionSpace::used() const { return footprint() - (open_ != kNone ? region_size() - states_[open_].used : 0); }

bool RegionSpace::holds_primitives(size_t index) const {
  const State& state = states_[index];
  return state.kind == Kind::HumongousStart && first_object_of(index)->klass()->shape == Shape::PrimitiveArray;
}

size_t RegionSpace::find_free(size_t count) const {
  size_t run = 0;
  for (size_t index = lowest_free_; index < states_.size(); ++index) {
    run = states_[index].kind == Kind::Free ? run + 1 : 0;
    if (run == count) return index + 1 - count;
  }
  return kNone;
}

void RegionSpace::occupy(size_t index, Kind kind, size_t used) {
  states_[index] = {.kind = kind, .is_resident = true, .used = static_cast<uint32_t>(used)};
  store_relaxed(regions_in_use_, regions_in_use_ + 1);
  if (kind != Kind::Ordinary) store_relaxed(humongous_regions_, humongous_regions_ + 1);
  while (lowest_free_ < states_.size() && states_[lowest_free_].kind != Kind::Free) ++lowest_free_;
  if (index < extent_) return;
  extent_ = index + 1;
  space_.set_top(range_of(index).end());
}

void RegionSpace::occupy_humongous(size_t first, size_t bytes) {
  const size_t count = regions_for(bytes);
  for (size_t part = 0; part < count; ++part) {
    occupy(first + part, part == 0 ? Kind::HumongousStart : Kind::HumongousRest,
           std::min(bytes - (part << shift_), region_size()));
  }
  seal(first + count - 1);
}

// No card that starts beyond the last object is ever dirty, so the gap needs no entry in the table of starts.
void RegionSpace::seal(size_t index) { write_gap(range_of(index).start + states_[index].used, range_of(index).end()); }

void RegionSpace::free_region(size_t index) {
  const Region range = range_of(index);
  if (states_[index].kind != Kind::Ordinary) store_relaxed(humongous_regions_, humongous_regions_ - 1);
  poison({range.start, states_[index].used});
  set_interest(index, Interest::None);
  states_[index] = {.is_resident = true};
  std::memset(&card_of(first_object_of(index)), 0, range.size / kCardSize);
  if (black_ != nullptr) black_->remove(range);
  store_relaxed(regions_in_use_, regions_in_use_ - 1);
  lowest_free_ = std::min(lowest_free_, index);
}

void RegionSpace::free_humongous(size_t first) {
  free_region(first);
  for (size_t index = first + 1; index < extent_ && states_[index].kind == Kind::HumongousRest; ++index) {
    free_region(index);
  }
}

void RegionSpace::set_interest(size_t index, Interest interest) {
  const auto count = [](Interest counted) { return counted != Interest::None ? 1 : 0; };
  store_relaxed(regions_of_interest_, regions_of_interest_ + count(interest) - count(interests_[index]));
  store_relaxed(interests_[index], interest);
}

size_t RegionSpace::growth_for(size_t bytes) {
  const Locked locked(lock_);
  return find_free(regions_for(bytes)) != kNone ? align_up(bytes, region_size()) : space_.reserved().size;
}

Block RegionSpace::take_object(size_t bytes) {
  const Locked locked(lock_);
  const size_t count = regions_for(bytes);
  const size_t first = find_free(count);
  if (first == kNone) return {};
  Block block{range_of(first).start, range_of(first).start + bytes, range_of(first).start};
  for (size_t index = first; index < first + count; ++index) {
    if (states_[index].is_resident) block.zero_from = range_of(index).end();
  }
  occupy_humongous(first, bytes);
  for (State& state : std::span(states_).subspan(first, count)) state.is_fresh = true;
  states_[first].is_remembered = true;
  set_interest(first, Interest::Remember);
  space_.starts().record(block.start, block.end);
  blacken(block.start, block.end);
  return block;
}

Region RegionSpace::take(size_t least, size_t wanted) {
  const Locked locked(lock_);
  if (open_ == kNone || states_[open_].used + least > region_size()) {
    if (open_ != kNone) seal(open_);
    open_ = find_free(1);
    CHECK(open_ != kNone);
    occupy(open_, Kind::Ordinary, 0);
  }
  uint32_t& used = states_[open_].used;
  const Region taken{range_of(open_).start + used, std::min(wanted, region_size() - used)};
  used += taken.size;
  return taken;
}

void RegionSpace::finish(Region taken, uintptr_t top) {
  blacken(taken.start, top);
  const Locked locked(lock_);
  if (index_of(taken.start) == open_ && taken.end() == range_of(open_).start + states_[open_].used) {
    states_[open_].used -= taken.end() - top;
  } else {
    space_.make_gap(top, taken.end());
  }
}

// It becomes an ordinary old region again, for the next cycle to judge. What was dead, or was copied, may refer to
// regions that are being freed, and so turns into gaps.
void RegionSpace::restore_retained(size_t index) {
  const Region used{range_of(index).start, states_[index].used};
  uintptr_t dead = used.start;
  const auto bury_up_to = [&](uintptr_t end) {
    poison({dead, end - dead});
    space_.make_gap(dead, end);
  };
  for_each_object_in(used, [&](Object* object) {
    if ((object->status & kLeftInPlace) == 0) return;
    object->status &= ~(kForwarded | kLeftInPlace);
    bury_up_to(address_of(object));
    dead = address_of(object) + size_of(object);
  });
  bury_up_to(used.end());
  states_[index].is_retained = false;
  set_interest(index, Interest::None);
}

void RegionSpace::end_promotion() {
  if (open_ != kNone) seal(open_);
  for (const size_t index : std::exchange(condemned_, {})) {
    states_[index].is_retained ? restore_retained(index) : free_region(index);
  }
  for (const size_t index : std::exchange(suspects_, {})) {
    if (!states_[index].is_referenced) free_humongous(index);
  }
}

void RegionSpace::compacted(std::span<const Chunk> chunks) {
  for (size_t index = 0; index < extent_; ++index) {
    states_[index] = {.is_resident = states_[index].is_resident};
    set_interest(index, Interest::None);
  }
  lowest_free_ = regions_in_use_ = humongous_regions_ = 0;
  open_ = kNone;
  stage_ = Stage::Done;
  candidates_.clear();
  // A chunk lies inside one region, or is one humongous object.
  for (const Chunk& chunk : chunks) {
    const size_t index = index_of(chunk.destination);
    if (is_humongous(size_of(pointer_to<Object>(chunk.destination)), region_size())) {
      occupy_humongous(index, chunk.live_bytes);
      continue;
    }
    if (index != open_) occupy(open_ = index, Kind::Ordinary, 0);
    states_[index].used += chunk.live_bytes;
  }
  for (size_t index = 0; index < extent_; ++index) {
    if (states_[index].kind == Kind::Ordinary) seal(index);
  }
}

void RegionSpace::trim(size_t bytes) {
  const Locked locked(lock_);
  size_t resident = std::ranges::count_if(std::span(states_).first(extent_), &State::is_resident) * region_size();
  for (size_t index = extent_; index-- > 0 && resident > bytes;) {
    State& state = states_[index];
    if (state.kind != Kind::Free || !std::exchange(state.is_resident, false)) continue;
    discard_memory(first_object_of(index), region_size());
    resident -= region_size();
  }
}

void RegionSpace::for_each_object(FunctionRef<void(Object*)> visit) const {
  for (size_t index = 0; index < extent_; ++index) {
    if (states_[index].kind == Kind::HumongousRest) continue;
    space_.for_each_object({range_of(index).start, states_[index].used}, visit);
  }
}

void RegionSpace::remember(std::span<const Mention> mentions) {
  for (const auto [region, card] : mentions) {
    std::vector<uint32_t>& cards = states_[region].cards;
    if (cards.empty() || cards.back() != card) cards.push_back(card);
  }
}

// The collection then scans them with the cards that the program has dirtied. Returns how many were clean.
size_t RegionSpace::dirty_remembered_cards(size_t index) {
  size_t added = 0;
  for (const uint32_t card : std::exchange(states_[index].cards, {})) {
    const uintptr_t address = uintptr_t{card} * kCardSize;
    const size_t source = index_of(address);
    // The card may be of an earlier use of its region.
    if (address < range_of(source).start + states_[source].used && interests_[source] != Interest::Evacuate) {
      added += std::exchange(card_of(pointer_to<void>(address)), kBarrier.dirty) != kBarrier.dirty ? 1 : 0;
    }
  }
  return added;
}

size_t RegionSpace::garbage_in_candidates() const {
  size_t garbage = 0;
  for (const size_t index : candidates_) garbage += region_size() - states_[index].live_bytes;
  return garbage;
}

void RegionSpace::drop_candidates() {
  for (const size_t index : std::exchange(candidates_, {})) {
    states_[index].cards = std::vector<uint32_t>();
    set_interest(index, Interest::None);
  }
}

std::optional<size_t> RegionSpace::condemn_next_candidate(size_t young_bytes) {
  const size_t index = candidates_.back();
  // Copies may leave half of each region unused.
  const size_t most_copied = young_bytes + ((condemned_.size() + 1) << shift_);
  if (regions_in_use_ + (2 * regions_for(most_copied)) + 2 > states_.size()) return std::nullopt;
  candidates_.pop_back();
  condemned_.push_back(index);
  set_interest(index, Interest::Evacuate);
  std::memset(&card_of(first_object_of(index)), 0, region_size() / kCardSize);
  return dirty_remembered_cards(index);
}

void RegionSpace::suspect_humongous_arrays() {
  if (humongous_regions_ == 0) return;
  for (size_t index = 0; index < extent_; ++index) {
    State& state = states_[index];
    state.is_fresh = false;
    if (!state.is_remembered) continue;
    if (!holds_primitives(index) || state.cards.size() > kMostHumongousCards) {
      state.is_remembered = false;
      state.cards = std::vector<uint32_t>();
      set_interest(index, Interest::None);
      continue;
    }
    // Scanning the cards makes the set anew, without those that no longer refer to the array.
    dirty_remembered_cards(index);
    state.is_referenced = state.may_be_grey;
    suspects_.push_back(index);
  }
}

void RegionSpace::begin_marking() {
  for (State& state : std::span(states_).first(extent_)) state.may_be_grey = true;
  if (options.StressGC) open_ = kNone;  // So that even a small heap has candidates.
}

void RegionSpace::begin_sweep() {
  for (State& state : std::span(states_).first(extent_)) state.may_be_grey = false;
  stage_ = Stage::Counting;
  unswept_ = space_.used_region();
}

bool RegionSpace::sweep(const MarkBitmap& marks) {
  if (unswept_.size != 0 && stage_ == Stage::Counting) {
    count_live(index_of(unswept_.start), marks);
    unswept_ = {unswept_.start + region_size(), unswept_.size - region_size()};
  } else if (stage_ == Stage::Counting) {
    choose_candidates();
  } else if (unswept_.size != 0) {
    remember_from_next_piece(marks);
  } else {
    const Locked locked(lock_);
    for (size_t index = 0; index < extent_; ++index) {
      if (states_[index].kind == Kind::HumongousStart)
        states_[index].is_remembered = interests_[index] != Interest::None;
    }
    stage_ = Stage::Done;
  }
  return stage_ != Stage::Done;
}

void RegionSpace::count_live(size_t index, const MarkBitmap& marks) {
  const Locked locked(lock_);
  State& state = states_[index];
  if (state.kind == Kind::HumongousStart && !marks.has(range_of(index).start)) free_humongous(index);
  if (state.kind != Kind::Ordinary || index == open_) return;
  state.live_bytes = marks.marked_bytes(range_of(index));
  if (state.live_bytes == 0) {
    free_region(index);
  } else if (state.live_bytes <= region_size() / 100 * kMostLivePercent) {
    candidates_.push_back(index);
  }
}

// From here on, collections remember the references that they meet; the sweep finds those that were there before.
void RegionSpace::choose_candidates() {
  const Locked locked(lock_);
  std::ranges::sort(candidates_, std::greater{}, [&](size_t index) { return states_[index].live_bytes; });
  // The fullest cost the most and give the least, so a little garbage is left in them.
  size_t waste = 0;
  std::erase_if(candidates_, [&](size_t index) {
    waste += region_size() - states_[index].live_bytes;
    return waste <= footprint() / 100 * kWastePercent && !options.StressGC;
  });
  for (const size_t index : candidates_) set_interest(index, Interest::Remember);
  for (size_t index = 0; index < extent_; ++index) {
    if (!states_[index].is_fresh && holds_primitives(index)) set_interest(index, Interest::Remember);
  }
  stage_ = Stage::Remembering;
  unswept_ = space_.used_region();
}

void RegionSpace::remember_from_next_piece(const MarkBitmap& marks) {
  const size_t index = index_of(unswept_.start);
  const Region range = range_of(index);
  const uintptr_t from = unswept_.start;
  uintptr_t top = from;
  bool is_ordinary = false;
  {
    // All that was stored in a fresh object is on cards that the next collection scans.
    const Locked locked(lock_);
    if (!states_[index].is_fresh) top = std::max(from, range.start + states_[index].used);
    is_ordinary = states_[index].kind == Kind::Ordinary;
  }
  const uintptr_t stop = std::min(from + kRememberedPiece, top);
  const uintptr_t next = stop == top ? range.end() : stop;
  unswept_ = {next, unswept_.end() - next};
  if (stop == from) return;

  // A dead object may refer to a region that has been freed, so it must never be scanned for a collection's sake.
  for (uintptr_t cursor = from; is_ordinary && from == range.start && (cursor = marks.next_clear(cursor, top)) < top;) {
    const uintptr_t dead = std::exchange(cursor, marks.next_set(cursor, top));
    poison({dead, cursor - dead});
    space_.make_gap(dead, cursor);
  }
  if (!has_any_interest()) return;
  const Region old = space_.used_region();
  std::vector<Mention> mentions;
  space_.for_each_slot({from, stop - from}, [&](const HeapReference& slot) {
    const uintptr_t target = address_of(expand(load_relaxed(slot)));
    if (old.contains(target) && interest_in(target) != Interest::None) note(&slot, target, mentions);
  });
  remember(mentions);
}

}  // namespace dewar::gc
