// Bulk stores of references, with their card marks.
#include "gc/access.h"

#include <cstring>

#include "base/options.h"
#include "gc/object_layout.h"
#include "gc/young.h"

namespace dewar {
namespace {

void dirty_cards(gc::Slots slots) {
  if (slots.count() == 0 || gc::is_young(slots.begin)) return;
  uint8_t* first = &card_of(slots.begin);
  std::memset(first, kBarrier.dirty, &card_of(slots.end - 1) + 1 - first);
}

// Unlike memmove, this never moves less than a whole slot at a time.
[[clang::no_builtin("memcpy", "memmove")]] void move_slots(HeapReference* to, const HeapReference* from, size_t count) {
  constexpr size_t kGroup = 8;
  const auto move_group = [&](size_t index) {
    HeapReference group[kGroup];
    __builtin_memcpy_inline(group, from + index, sizeof group);
    __builtin_memcpy_inline(to + index, group, sizeof group);
  };
  if (address_of(to) - address_of(from) >= count * sizeof(HeapReference)) {
    size_t index = 0;
    for (; index + kGroup <= count; index += kGroup) move_group(index);
    for (; index < count; ++index) store_relaxed(to[index], load_relaxed(from[index]));
  } else {
    for (; count >= kGroup; count -= kGroup) move_group(count - kGroup);
    for (; count > 0; --count) store_relaxed(to[count - 1], load_relaxed(from[count - 1]));
  }
}

}  // namespace

BarrierKind barrier_kind() { return options.UseG1GC ? BarrierKind::CardsAndShading : BarrierKind::Cards; }

void copy_references(HeapReference* to, const HeapReference* from, size_t count) {
  if (shading_routine() != nullptr) gc::Slots{to, to + count}.for_each(shade_contents);
  move_slots(to, from, count);
  dirty_cards({to, to + count});
}

void copy_object_body(Object* to, Object* from) {
  const Class& klass = *from->klass();
  const size_t bytes = gc::object_size(from, klass) - sizeof(Object);
  if (klass.shape == Shape::PrimitiveArray) {
    std::memcpy(to + 1, from + 1, bytes);
  } else if (klass.shape == Shape::ReferenceArray) {
    move_slots(&to->field<HeapReference>(sizeof(Object)), &from->field<HeapReference>(sizeof(Object)),
               bytes / sizeof(HeapReference));
  } else {
    // By the word, since a volatile long must not be torn either.
    for (size_t offset = sizeof(Object); offset < sizeof(Object) + bytes; offset += sizeof(uint64_t)) {
      store_relaxed(to->field<uint64_t>(offset), load_relaxed(from->field<uint64_t>(offset)));
    }
  }
  if (!gc::is_young(to)) gc::visit_all_slots(to, klass, dirty_cards);
}

size_t size_of(Object* object) { return gc::object_size(object, *object->klass()); }

}  // namespace dewar
