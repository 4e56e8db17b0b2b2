// The inner loop of a young collection. It copies depth first, from a stack of slots, so that an object ends up next to
// what it refers to.
#pragma once

#include <cstring>

#include "gc/forwarding.h"
#include "gc/observer.h"
#include "gc/scavenger.h"

namespace dewar::gc {

using SlotPool = WorkPool<HeapReference*>;

inline uint32_t bits_of(HeapReference reference) { return static_cast<uint32_t>(reference); }
inline uint32_t bits_at(uintptr_t address) { return static_cast<uint32_t>(address >> reference_shift); }
inline uint64_t& header_word(Object* object) { return object->field<uint64_t>(0); }

// May read and write a little beyond the end, which spares most objects a loop.
[[gnu::always_inline]] inline void copy_bytes(uintptr_t to, uintptr_t from, size_t size) {
  constexpr size_t kStep = CopyBuffers::kSlack;
  constexpr size_t kLongCopy = 256;
  static_assert(kStep <= Space::kOverrun);
  __builtin_memcpy_inline(pointer_to<char>(to), pointer_to<char>(from), kStep);
  if (size <= kStep) [[likely]]
    return;
  if (size > kLongCopy) {
    std::memcpy(pointer_to<char>(to), pointer_to<char>(from), size);
    return;
  }
#pragma clang loop unroll(disable)
  for (size_t offset = kStep; offset < size; offset += kStep) {
    __builtin_memcpy_inline(pointer_to<char>(to + offset), pointer_to<char>(from + offset), kStep);
  }
}

// What the workers of one collection share.
struct Scavenge {
  Host& host;
  Generations& spaces;
  References& references;
  const ScavengePlan& plan;
  const WorkerStacks<HeapReference*>& stacks;
  SlotPool& pool;
  Destination& survivors;
  Destination& promoted;
  Region condemned;  // Of the young generation.
  Region carded;     // The old space, as it was at the start.
  size_t survivor_buffer_size;
  size_t old_buffer_size;
  bool needs_all_roots;
  size_t next_stripe = 0;
};

// The state of a worker that its copying loop seldom needs.
struct Baggage {
  Scavenge& scavenge;
  CopyBuffers survivor_buffers;
  CopyBuffers old_buffers;
  ArraySlices slices;
  Survival survival;
  ObjectList references;
  ConcurrentMarker::Findings for_marker;
  std::vector<RegionSpace::Mention> for_regions;
};

// The state of the copying loop, which works on a local copy so that stores to the heap cannot alias it. With
// `kShared`, other workers race for the same objects.
template <bool kShared, bool kWatches>
struct Copier {
  WorkStack<HeapReference*> stack;
  uint32_t condemned_start;
  uint32_t condemned_size;
  uintptr_t young_start;
  Lane survivors;
  Lane old;
  BlockStarts old_starts;
  uint32_t tenuring_threshold;
  Baggage* baggage;
  Region watched;
  OldWatch watch;

  [[nodiscard]] bool is_young_condemned(HeapReference reference) const {
    return bits_of(reference) - condemned_start < condemned_size;
  }
  [[nodiscard]] RegionSpace::Interest interest_in(uintptr_t address) const {
    return watch.regions != nullptr ? watch.regions->interest_in(address) : RegionSpace::Interest::None;
  }

  // Whether the object must be copied. If not, whoever watches hears of the reference. `slot` is null for a root.
  [[nodiscard, gnu::always_inline]] bool meet(HeapReference reference, const HeapReference* slot, bool shades) const {
    if (is_young_condemned(reference)) return true;
    if constexpr (kWatches) {
      const uintptr_t address = address_of(expand(reference));
      if (!watched.contains(address)) return false;
      const RegionSpace::Interest interest = interest_in(address);
      if (interest == RegionSpace::Interest::Evacuate) return true;
      if (interest == RegionSpace::Interest::Remember) watch.regions->note(slot, address, baggage->for_regions);
      if (shades && watch.marker != nullptr && watch.marker->is_white(reference)) {
        baggage->for_marker.objects.push_back(reference);
      }
    }
    return false;
  }

  [[gnu::always_inline]] void push(HeapReference& slot, bool shades = true) {
    if (!meet(slot, &slot, shades)) return;
    __builtin_prefetch(expand(slot), 1);
    stack.push(&slot);
  }
  [[gnu::always_inline]] void push_all(Slots slots) {
    slots.for_each([&] [[gnu::always_inline]] (HeapReference & slot) { push(slot); });
  }
  [[gnu::always_inline]] void push_elements(Slots elements) {
    if (elements.count() > ArraySlices::kSliceLength) {
      baggage->slices.add(elements);
    } else {
      push_all(elements);
    }
  }

  [[gnu::always_inline]] bool fits_in_survivors(size_t size) {
    constexpr size_t kSmallObject = 256;
    if (survivors.fits(size)) [[likely]]
      return true;
    survivors = baggage->survivor_buffers.make_room(survivors.top, size);
    if (survivors.fits(size)) return true;
    if (size <= kSmallObject) tenuring_threshold = 0;  // The space is full, so there is no use in asking again.
    return false;
  }

  // `header` is the object's, and says that it is forwarded.
  [[gnu::always_inline]] static Object* forwardee(Object* object, Object header) {
    return kWatches && (header.status & kLeftInPlace) != 0 ? object : expand(static_cast<HeapReference>(header.hash));
  }

  [[gnu::always_inline]] Object* evacuate(Object* object) {
    uint64_t word = load_relaxed(header_word(object));
    auto header = std::bit_cast<Object>(word);
    if ((header.status & kForwarded) != 0) return forwardee(object, header);
    const Class& klass = *class_table()[header.status >> Object::kClassShift];
    const size_t size = object_size(object, klass);
    const uint32_t age = (header.status & Object::kAgeMask) >> Object::kAgeShift;
    const bool was_young = !kWatches || address_of(object) >= young_start;
    const bool stays_young = was_young && age < tenuring_threshold && fits_in_survivors(size);
    if (!stays_young && !old.fits(size)) [[unlikely]] {
      if (!was_young && watch.regions->is_exhausted()) return leave_in_place(object, word, size);
      old = baggage->old_buffers.make_room(old.top, size);
      CHECK(old.fits(size));
    }
    const uintptr_t target = stays_young ? survivors.top : old.top;
    const auto forwarding = std::bit_cast<uint64_t>(Object{header.status | kForwarded, bits_at(target)});
    // The loser needs only the copy's address, so the winner copies afterwards.
    if (kShared && !compare_exchange(header_word(object), word, forwarding)) {
      return forwardee(object, std::bit_cast<Object>(word));
    }
    if (stays_young) {
      survivors.top = target + size;
      baggage->survival.kept[age] += size;
      word += 1U << Object::kAgeShift;
    } else {
      old.top = target + size;
      (was_young ? baggage->survival.promoted[age] : baggage->survival.moved_old) += size;
      old_starts.record(target, old.top);
    }
    __builtin_prefetch(pointer_to<char>(target + 256), 1);
    copy_bytes(target, address_of(object), size);
    if (kWatches && heap_observer.moved != nullptr) heap_observer.moved(address_of(object), target, size);
    auto* copy = pointer_to<Object>(target);
    header_word(copy) = word;
    if (!kShared) header_word(object) = forwarding;
    if (kWatches && watch.marker != nullptr) watch.marker->note_class(klass, baggage->for_marker);
    scan(copy, klass);
    return copy;
  }

  // An evacuation failure. Another worker may still have room, so the header decides between them.
  [[gnu::always_inline]] Object* leave_in_place(Object* object, uint64_t word, size_t size) {
    if (!compare_exchange(header_word(object), word, word | kForwarded | kLeftInPlace)) {
      return forwardee(object, std::bit_cast<Object>(word));
    }
    watch.regions->retain(address_of(object));
    baggage->survival.left_old += size;
    scan(object, *object->klass());
    return object;
  }

  [[gnu::always_inline]] void scan(Object* copy, const Class& klass) {
    visit_layout(
        copy, klass, [&] [[gnu::always_inline]] (Slots fields) { push_all(fields); },
        [&] [[gnu::always_inline]] (Slots elements) { push_elements(elements); },
        [&] [[gnu::always_inline]] (Object * reference) {
          HeapReference& referent = referent_of(reference);
          if (!meet(referent, &referent, true)) return;
          const bool is_reached = (load_relaxed(expand(referent)->status) & kForwarded) != 0;
          if (is_reached || !baggage->scavenge.references.discover(reference, baggage->references))
            stack.push(&referent);
        });
  }

  [[gnu::always_inline]] void drain() {
    for (uint32_t steps = 0;;) {
      while (!stack.is_empty()) {
        HeapReference* slot = stack.pop();
        Object* copy = evacuate(expand(*slot));
        *slot = compress(copy);
        if (address_of(slot) < young_start && address_of(copy) >= young_start) card_of(slot) = kBarrier.dirty;
        if (kShared && ++steps % kItemsBetweenLooks == 0)
          baggage->scavenge.pool.share_if_wanted(stack, baggage->slices);
      }
      if (baggage->slices.is_empty()) return;
      push_all(baggage->slices.take());
    }
  }
};

}  // namespace dewar::gc
