// A space's memory: taking it, poisoning it and giving it back.
#include "gc/space.h"

#include <sys/mman.h>

#include <cstring>

#include "base/options.h"
#include "base/virtual_memory.h"
#include "gc/object_layout.h"

namespace dewar::gc {
namespace {

constexpr int kPoison = 0xdb;  // As a header, it names a class that does not exist.

}  // namespace

void poison(Region freed) {
  if (options.StressGC || options.VerifyHeap) std::memset(pointer_to<void>(freed.start), kPoison, freed.size);
}

// A kernel that lacks the advice leaves the faults to the first use.
void prepare_pages(Region pages) { madvise(pointer_to<void>(pages.start), pages.size, MADV_POPULATE_WRITE); }

void Block::clear() const {
  if (start < zero_from) std::memset(pointer_to<void>(start), 0, std::min(end, zero_from) - start);
}

void Space::place(Region reserved, size_t small_page_bytes) {
  reserved_ = reserved;
  small_page_bytes_ = std::min(small_page_bytes, reserved.size);
  top_ = zero_from_ = reserved.start;
  if (small_page_bytes_ < reserved.size) {
    advise_huge_pages(pointer_to<void>(start() + small_page_bytes_), reserved.size - small_page_bytes_, true);
  }
}

Block Space::take(size_t bytes) {
  const Block block{top_, top_ + bytes, zero_from_};
  DCHECK(block.end <= reserved_.end());
  store_relaxed(top_, block.end);
  store_relaxed(zero_from_, std::max(zero_from_, block.end));
  return block;
}

void Space::set_top(uintptr_t top) {
  CHECK(top + kOverrun <= reserved_.end());
  if (top < top_) poison({top, top_ - top});
  store_relaxed(top_, top);
  zero_from_ = std::max(zero_from_, top + kOverrun);
}

void Space::trim(size_t bytes) {
  const size_t kept = std::max(bytes, used());
  const uintptr_t from = align_up(start() + kept, kept > small_page_bytes_ ? kHugePageSize : kPageSize);
  if (from >= touched_end()) return;
  const uintptr_t to = std::min(align_up(touched_end(), kHugePageSize), reserved_.end());
  discard_memory(pointer_to<void>(from), to - from);
  zero_from_ = std::min(zero_from_, from);
  prepared_end_ = std::min(prepared_end_, from);
}

Region Space::take_pages_to_prepare() {
  const uintptr_t from = align_down(touched_end(), kPageSize);
  prepared_end_ = align_up(from + 1, kHugePageSize);
  return {from, prepared_end_ - from};
}

void for_each_object_in(Region range, FunctionRef<void(Object*)> visit) {
  for (uintptr_t address = range.start; address < range.end();) {
    auto* object = pointer_to<Object>(address);
    size_t size = gap_size(object);
    if (object->class_id() != 0) {
      if (object->klass() == nullptr) fatal("the heap holds an object of an unknown class");
      size = size_of(object);
      visit(object);
    }
    if (size == 0) fatal("the heap holds an object whose header or size was not written before a safepoint");
    address += size;
  }
}

}  // namespace dewar::gc
