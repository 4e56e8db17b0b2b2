// Checks every object and root against a bitmap of the addresses at which objects start.
#include "gc/verifier.h"

#include "base/format.h"
#include "gc/mark_bitmap.h"
#include "gc/references.h"
#include "gc/root_set.h"
#include "gc/young.h"

namespace dewar::gc {
namespace {

// The image is large beside a small program's heap, and seldom changes off its dirty cards.
constexpr uint64_t kChecksPerWholeImage = 16;

MarkBitmap bitmap_for(Region region) {
  MarkBitmap bitmap;
  CHECK(bitmap.reserve(region));
  return bitmap;
}

void note_start(const MarkBitmap& starts, Object* object) {
  __builtin_prefetch(pointer_to<char>(address_of(object) + kKiB));
  CHECK((object->status & Object::kCollectorMask) == 0);
  starts.add(address_of(object));
}

}  // namespace

void verify_heap(Host& host, const Generations& spaces, const OldSpace& old, bool is_whole, std::string_view when) {
  static const MarkBitmap starts = bitmap_for(spaces.movable_region());
  static const MarkBitmap image_starts = bitmap_for(spaces.image.reserved());
  static uint64_t checks = 0;
  const Region image = spaces.image.used_region();
  const Region movable = spaces.movable_region();
  const auto for_each_movable = [&](FunctionRef<void(Object*)> visit) {
    if (is_whole) old.for_each_object(visit);
    spaces.for_each_young_object(visit);
  };
  const auto fail = [&](const std::string& place, const Object* value, std::string_view problem) {
    fatal(format("heap verification failed {}: {} holds {:#x}, {}", when, place, address_of(value), problem));
  };
  const auto is_valid = [&](const Object* value) {
    const uintptr_t address = address_of(value);
    if (address % kWordSize != 0) return false;
    // Freed memory is poisoned, or a gap.
    if (!is_whole && spaces.old.used_region().contains(address)) return value->klass() != nullptr;
    return movable.contains(address) ? starts.has(address)
                                     : value == nullptr || (image.contains(address) && image_starts.has(address));
  };

  if (checks == 0) for_each_object_in(image, [](Object* object) { note_start(image_starts, object); });
  for_each_movable([](Object* object) { note_start(starts, object); });
  const auto check_object = [&](Object* object) {
    __builtin_prefetch(pointer_to<char>(address_of(object) + kKiB));
    const Class& klass = *object->klass();
    const auto check = [&](HeapReference& slot) {
      const Object* value = expand(slot);
      const bool is_unmarked = is_young(value) && !is_young(object) && card_of(&slot) != kBarrier.dirty;
      if (is_valid(value) && !is_unmarked) return;
      fail(format("offset {} of the {} at {:#x}", address_of(&slot) - address_of(object), klass.name(),
                  address_of(object)),
           value, is_valid(value) ? "which is young, but the card is clean" : "which is no object");
    };
    visit_all_slots(object, klass, [&](Slots slots) { slots.for_each(check); });
  };
  for_each_movable(check_object);
  if (checks++ % kChecksPerWholeImage == 0) for_each_object_in(image, check_object);
  const auto check_dirty = [&](const HeapReference& slot) {
    const Object* value = expand(slot);
    if (!is_valid(value)) fail(format("the slot at {:#x}", address_of(&slot)), value, "which is no object");
  };
  spaces.image.for_each_dirty_slot(check_dirty);
  if (!is_whole) spaces.old.for_each_dirty_slot(check_dirty);
  const auto check_place = [&](Object*& value) {
    if (!is_valid(value)) fail(format("the root at {:#x}", address_of(&value)), value, "which is no object");
  };
  host.visit_thread_roots(check_place);
  check_place(References::pending());
  for_each_root([&](Root& root) {
    check_place(root.object);
    if (is_young(root.object) && !is_remembered(root)) {
      fail(format("the root at {:#x}", address_of(&root)), root.object, "which is young, but it is not remembered");
    }
  });
  starts.clear();
}

}  // namespace dewar::gc
