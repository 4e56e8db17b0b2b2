// Finding and cleaning dirty cards.
#include "gc/carded_space.h"

#include <cstring>

namespace dewar::gc {
namespace {

constexpr size_t kLongestRun = 16 * kCardSize;

uint8_t* card_at(uintptr_t address) { return &card_of(pointer_to<void>(address)); }

}  // namespace

bool CardedSpace::place(Region reserved, size_t small_page_bytes) {
  Space::place(reserved, small_page_bytes);
  if (!start_table_.reserve(((reserved.size / kCardSize) + 1) * sizeof(HeapReference))) return false;
  starts_ = {start_table_.as<HeapReference>(), reserved.start};
  return true;
}

Block CardedSpace::take_object(size_t bytes) {
  const Block block = take(bytes);
  starts_.record(block.start, block.end);
  return block;
}

void CardedSpace::clean_all_cards() const {
  discard_memory(card_at(start()), align_up(align_up(used(), kCardSize) / kCardSize, kPageSize));
}

void CardedSpace::for_each_object(Region range, FunctionRef<void(Object*)> visit) const {
  if (live_ == nullptr) return for_each_object_in(range, visit);
  for (uintptr_t start = range.start; (start = live_->next_set(start, range.end())) < range.end();) {
    const uintptr_t end = live_->next_clear(start, range.end());
    for_each_object_in({start, end - start}, visit);
    start = end;
  }
}

heap::Image CardedSpace::as_image() const {
  return {used_region(),
          {start_table_.as<std::byte>(), align_up(used(), kCardSize) / kCardSize * sizeof(HeapReference)}};
}

size_t CardedSpace::find_dirty_runs(uintptr_t& cursor, uintptr_t limit, Cards cards, std::span<Region> runs) const {
  size_t count = 0;
  while (count < runs.size() && cursor < limit) {
    const uint8_t* first = card_at(cursor);
    const void* found = std::memchr(first, kBarrier.dirty, card_at(limit - 1) + 1 - first);
    if (found == nullptr) {
      cursor = limit;
      break;
    }
    const uintptr_t from = cursor + ((address_of(found) - address_of(first)) * kCardSize);
    __builtin_prefetch(&starts_.entry(from));
    for (uintptr_t line = from; line < from + kCardSize; line += kCacheLine) {
      __builtin_prefetch(pointer_to<void>(line));
    }
    const uintptr_t longest = std::min(limit, from + kLongestRun);
    for (cursor = from; cursor < longest && *card_at(cursor) == kBarrier.dirty; cursor += kCardSize) {
      // The card that holds the top stays dirty: an object promoted on to it may already depend on its mark.
      if (cards == Cards::Clean && cursor + kCardSize <= limit) *card_at(cursor) = 0;
    }
    runs[count++] = {from, std::min(cursor, limit) - from};
  }
  return count;
}

}  // namespace dewar::gc
