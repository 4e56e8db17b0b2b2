// Keeps shadow memory in step with the heap. The marks spare it the cards that no watched code has touched.
#include "runtime/races/shadow.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "base/virtual_memory.h"
#include "model/object.h"

namespace dewar::races {
namespace {

constexpr size_t kCardBytes = Shadow::kCardBytes;

uint64_t marks_at(uintptr_t address) {
  return std::bit_cast<uint64_t>(load_relaxed(shadow.marks[address / kCardBytes]));
}

// Calls `visit` with each part of the range that lies on one card, lowest first.
template <typename Visit>
void for_each_piece(uintptr_t start, size_t bytes, const Visit& visit) {
  for (const uintptr_t end = start + bytes; start < end;) {
    const uintptr_t next = std::min(align_down(start, kCardBytes) + kCardBytes, end);
    visit(start, next - start);
    start = next;
  }
}

template <typename Visit>
void for_each_plane(uint64_t marks, const Visit& visit) {
  for (; marks != 0; marks &= marks - 1) visit(std::countr_zero(marks) / 8);
}

// The rest of a card may be another thread's, so only a whole one is unmarked.
void clear_piece(uintptr_t start, size_t bytes, uint64_t marks) {
  for_each_plane(marks, [&](size_t plane) {
    std::memset(&shadow.cell(start, plane), 0, bytes << kShadowShift);
    if (bytes == kCardBytes) shadow.marks[start / kCardBytes].planes[plane] = 0;
  });
}

}  // namespace

void clear_shadow(uintptr_t start, size_t bytes) {
  for_each_piece(start, bytes, [](uintptr_t piece, size_t size) { clear_piece(piece, size, marks_at(piece)); });
}

void move_shadow(uintptr_t from, uintptr_t to, size_t bytes) {
  for_each_piece(to, bytes, [&](uintptr_t target, size_t size) {
    const uintptr_t source = from + (target - to);
    const uint64_t marked = marks_at(source) | marks_at(source + size - 1);
    clear_piece(target, size, marks_at(target) & ~marked);
    for_each_plane(marked, [&](size_t plane) {
      const Cell* cells = &shadow.cell(source, plane);
      // Most objects on a marked card have nothing to bring, and marks would otherwise only spread.
      const bool is_empty = std::all_of(cells, cells + (size / kAccessPlanes),
                                        [](const Cell& cell) { return (cell.write | cell.read) == 0; });
      if (is_empty) return clear_piece(target, size, marks_at(target) & (uint64_t{1} << (8 * plane)));
      shadow.mark(target, plane);
      std::memmove(&shadow.cell(target, plane), cells, size << kShadowShift);
    });
  });
}

bool reserve_shadow() {
  const int heap_shift = 32 + reference_shift;
  shadow.plane_shift = heap_shift + kShadowShift;
  void* planes = map_memory((kSyncPlane + 1) << shadow.plane_shift);
  shadow.start = address_of(planes);
  shadow.marks =
      static_cast<Shadow::Marks*>(map_memory((size_t{1} << heap_shift) / kCardBytes * sizeof(Shadow::Marks)));
  if (planes == nullptr || shadow.marks == nullptr) return false;
  advise_huge_pages(planes, size_t{1} << shadow.plane_shift, true);
  return true;
}

}  // namespace dewar::races
