// The one door to references in the heap. `kBarrier` is the same door, described for the compiler.
#pragma once

#include "model/known.h"

namespace dewar {

// After a reference is stored, the byte at `card_table + (address of the slot >> card_shift)` is set to `dirty`.
// Storing null needs no mark, and nor does a store into an object that came from the mutator's own buffer with no
// safepoint since.
//
// While a snapshot is being marked, the word at `shading_word` holds a ShadingRoutine. It must be given each reference
// that is about to be overwritten, and each that has been read from a referent or a weak root, before the next
// safepoint. Other loads need no barrier.
struct BarrierDescription {
  uintptr_t card_table;
  int card_shift;
  uint8_t dirty;
  uintptr_t shading_word;  // It lies on the cards of the first page, to which nothing is ever stored.
};
inline constexpr BarrierDescription kBarrier{kCardTableRegion.start, 9, 1, kCardTableRegion.start};

// Keeps every register but r11, needs no aligned stack, and reaches no safepoint.
using ShadingRoutine = void(__attribute__((preserve_all)) *)(HeapReference);

// Whether this run's collector ever marks a snapshot. If not, compiled code may leave the shading out.
enum class BarrierKind : uint8_t { Cards, CardsAndShading };
BarrierKind barrier_kind();

// Changes only inside a pause.
inline ShadingRoutine& shading_routine() { return *pointer_to<ShadingRoutine>(kBarrier.shading_word); }
inline void shade_contents(const HeapReference& slot) {
  if (const ShadingRoutine shade = shading_routine()) [[unlikely]]
    shade(load_relaxed(slot));
}
// For an object that was found through a referent or a weak root.
inline Object* strengthen(Object* object) {
  if (const ShadingRoutine shade = shading_routine()) [[unlikely]]
    shade(compress(object));
  return object;
}

inline uint8_t& card_of(const void* address) {
  return *pointer_to<uint8_t>(kBarrier.card_table + (address_of(address) >> kBarrier.card_shift));
}

inline Object* load_reference(const HeapReference& slot) { return expand(load_acquire(slot)); }
// Release, so that whoever loads the reference also sees the header and the final fields behind it.
inline void store_reference(HeapReference& slot, Object* value) {
  shade_contents(slot);
  store_release(slot, compress(value));
  store_relaxed(card_of(&slot), kBarrier.dirty);
}
// Sequentially consistent; both return what the slot held.
inline Object* exchange_reference(HeapReference& slot, Object* value) {
  shade_contents(slot);
  const HeapReference previous = exchange(slot, compress(value));
  store_relaxed(card_of(&slot), kBarrier.dirty);
  return expand(previous);
}
inline Object* compare_exchange_reference(HeapReference& slot, Object* expected, Object* value) {
  shade_contents(slot);
  HeapReference found = compress(expected);
  if (compare_exchange(slot, found, compress(value))) store_relaxed(card_of(&slot), kBarrier.dirty);
  return expand(found);
}

inline Object* get_reference(Object* object, size_t offset) {
  return load_reference(object->field<HeapReference>(offset));
}
inline Object* get_reference(Object* object, KnownField id) { return get_reference(object, offset_of(id)); }
inline void set_reference(Object* object, size_t offset, Object* value) {
  store_reference(object->field<HeapReference>(offset), value);
}
inline void set_reference(Object* object, KnownField id, Object* value) { set_reference(object, offset_of(id), value); }
// No check of bounds or type.
inline Object* get_element(Array* array, size_t index) {
  return load_reference(array->elements<HeapReference>()[index]);
}
inline void set_element(Array* array, size_t index, Object* value) {
  store_reference(array->elements<HeapReference>()[index], value);
}

// The ranges may overlap. No reference is torn.
void copy_references(HeapReference* to, const HeapReference* from, size_t count);
// Copies all but the header into a fresh object of the same class and size.
void copy_object_body(Object* to, Object* from);
size_t size_of(Object* object);

}  // namespace dewar
