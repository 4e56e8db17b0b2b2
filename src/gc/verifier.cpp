// Checks every object and root against a bitmap of the addresses at which objects start.
#include "gc/verifier.h"

#include "base/format.h"
#include "gc/mark_bitmap.h"
#include "gc/root_set.h"
#include "gc/young.h"

namespace dewar::gc {

void verify_heap(Host& host, const Generations& spaces, ObjectWalk for_each_object, std::string_view when) {
  const Region whole = spaces.whole_region();
  static const MarkBitmap starts = [&] {
    MarkBitmap bitmap;
    CHECK(bitmap.reserve(whole));
    return bitmap;
  }();
  const auto fail = [&](const std::string& place, const Object* value, std::string_view problem) {
    fatal(format("heap verification failed {}: {} holds {:#x}, {}", when, place, address_of(value), problem));
  };
  const auto is_valid = [&](const Object* value) {
    const uintptr_t address = address_of(value);
    return value == nullptr || (whole.contains(address) && address % object_alignment == 0 && starts.has(address));
  };

  for_each_object([&](Object* object) {
    __builtin_prefetch(pointer_to<char>(address_of(object) + kKiB));
    CHECK((object->status & Object::kCollectorMask) == 0);
    starts.add(address_of(object));
  });
  for_each_object([&](Object* object) {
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
  });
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
