// Address space on Linux.
#include "base/virtual_memory.h"

#include <sys/mman.h>

#include <cstring>

namespace dewar {
namespace {

void* map(uintptr_t address, size_t bytes, Access access, int flags) {
  constexpr int kProtections[] = {PROT_NONE, PROT_READ | PROT_WRITE, PROT_READ | PROT_WRITE | PROT_EXEC};
  void* start = mmap(pointer_to<void>(address), bytes, kProtections[static_cast<size_t>(access)],
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | flags, -1, 0);
  return start != MAP_FAILED ? start : nullptr;
}

Region whole_pages(void* start, size_t bytes) {
  const uintptr_t first = align_up(address_of(start), kPageSize);
  const uintptr_t end = align_down(address_of(start) + bytes, kPageSize);
  return {first, first < end ? end - first : 0};
}

}  // namespace

void* map_memory(size_t bytes, Access access) { return map(0, bytes, access, 0); }

bool map_memory_at(Region region, Access access) {
  void* start = map(region.start, region.size, access, MAP_FIXED_NOREPLACE);
  if (address_of(start) == region.start) return true;
  // Before Linux 4.17 the address is only a hint.
  if (start != nullptr) unmap_memory(start, region.size);
  return false;
}

void unmap_memory(void* start, size_t bytes) { munmap(start, bytes); }

void discard_memory(void* start, size_t bytes) {
  const Region pages = whole_pages(start, bytes);
  if (pages.size == 0) return;
  void* first = pointer_to<void>(pages.start);
  // The kernel refuses pages that the program has pinned with mlockall.
  if (madvise(first, pages.size, MADV_DONTNEED) != 0) std::memset(first, 0, pages.size);
}

void advise_huge_pages(void* start, size_t bytes, bool wanted) {
  const Region pages = whole_pages(start, bytes);
  if (pages.size != 0) madvise(pointer_to<void>(pages.start), pages.size, wanted ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
}

}  // namespace dewar
