// An object's size and reference slots, inline for the collectors' loops.
#pragma once

#include <algorithm>

#include "gc/access.h"
#include "model/class.h"

namespace dewar::gc {

[[gnu::always_inline]] inline size_t object_size(Object* object, const Class& klass) {
  if (klass.shape == Shape::Instance) [[likely]]
    return klass.instance_size;
  if (klass.is_array()) return Array::size_for(static_cast<uint32_t>(as_array(object)->length), klass.element_shift);
  if (klass.shape == Shape::Mirror) return field_of<uint32_t>(object, KnownField::Class_objectSize);
  return klass.instance_size;
}

inline bool is_reference_object(const Class& klass) {
  return klass.shape >= Shape::SoftReference && klass.shape <= Shape::PhantomReference;
}
inline HeapReference& referent_of(Object* reference) {
  return field_of<HeapReference>(reference, KnownField::Reference_referent);
}

// Adjacent slots.
struct Slots {
  HeapReference* begin;
  HeapReference* end;

  static Slots at(Object* object, size_t offset, size_t count) {
    HeapReference* first = &object->field<HeapReference>(offset);
    return {first, first + count};
  }
  [[nodiscard]] ptrdiff_t count() const { return end - begin; }

  // Last first, so that a tracer that stacks them takes them up in order.
  template <typename Visit>
  [[gnu::always_inline]] void for_each(const Visit& visit) const {
#pragma clang loop unroll(disable) vectorize(disable)
    for (HeapReference* slot = end; slot > begin;) visit(*--slot);
  }
};

// Every slot but a reference object's referent, for which `visit_reference` is given the object. An array's elements
// go to `visit_elements`, since there may be too many to take at once.
template <typename VisitFields, typename VisitElements, typename VisitReference>
[[gnu::always_inline]] inline void visit_layout(Object* object, const Class& klass, const VisitFields& visit_fields,
                                                const VisitElements& visit_elements,
                                                const VisitReference& visit_reference) {
  if (klass.shape != Shape::Instance) {
    if (klass.shape == Shape::PrimitiveArray) return;
    if (klass.shape == Shape::ReferenceArray) {
      visit_elements(Slots::at(object, Array::kDataOffset, as_array(object)->length));
      return;
    }
    if (klass.shape == Shape::Mirror) {
      visit_fields(
          Slots::at(object, klass.instance_size, field_of<uint32_t>(object, KnownField::Class_staticReferenceCount)));
    } else {
      visit_fields(Slots::at(object, offset_of(KnownField::Reference_discovered), 1));
      visit_reference(object);
    }
  }
  const ReferenceRun* first = klass.reference_runs.begin();
  for (const ReferenceRun* run = klass.reference_runs.end(); run != first;) {
    --run;
    visit_fields(Slots::at(object, run->offset, run->count));
  }
}

// Every slot, a referent too.
template <typename Visit>
[[gnu::always_inline]] inline void visit_all_slots(Object* object, const Class& klass, const Visit& visit) {
  visit_layout(object, klass, visit, visit,
               [&](Object* reference) { visit(Slots::at(reference, offset_of(KnownField::Reference_referent), 1)); });
}

// Unused memory between objects is a header with no class, whose hash is its size, shifted like a reference.
inline void write_gap(uintptr_t start, uintptr_t end) {
  if (start != end) *pointer_to<Object>(start) = {0, static_cast<uint32_t>((end - start) >> reference_shift)};
}
inline size_t gap_size(const Object* gap) { return size_t{gap->hash} << reference_shift; }

}  // namespace dewar::gc
