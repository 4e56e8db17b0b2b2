// Copies depth first, from a stack of slots, so that an object ends up next to what it refers to.
#include "gc/scavenger.h"

#include <cstring>

#include "gc/root_set.h"

namespace dewar::gc {
namespace {

// In the status of an object that has been copied; its hash field then holds the copy's reference.
constexpr uint32_t kForwarded = 1U << 6;
static_assert((kForwarded & Object::kCollectorMask) == kForwarded);

uint32_t bits_of(HeapReference reference) { return static_cast<uint32_t>(reference); }
uint32_t bits_at(uintptr_t address) { return static_cast<uint32_t>(address >> kReferenceShift); }

// May read and write a little beyond the end, which spares most objects a loop.
[[gnu::always_inline]] inline void copy_bytes(uintptr_t to, uintptr_t from, size_t size) {
  constexpr size_t kStep = 32;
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

// The state of the copying loop, which works on a local copy so that stores to the heap cannot alias it.
struct Copier {
  WorkStack<HeapReference*> stack;
  uint32_t condemned_start;
  uint32_t condemned_size;
  uintptr_t young_start;
  uintptr_t survivor_top;
  uintptr_t survivor_end;
  uintptr_t old_top;
  BlockStarts old_starts;
  uint32_t tenuring_threshold;
  Survival* survival;
  ArraySlices* slices;
  References* references;

  [[nodiscard]] bool is_condemned(HeapReference reference) const {
    return bits_of(reference) - condemned_start < condemned_size;
  }

  [[gnu::always_inline]] void push(HeapReference& slot) {
    if (!is_condemned(slot)) return;
    __builtin_prefetch(expand(slot), 1);
    stack.push(&slot);
  }
  [[gnu::always_inline]] void push_all(Slots slots) {
    slots.for_each([&] [[gnu::always_inline]] (HeapReference & slot) { push(slot); });
  }

  [[gnu::always_inline]] Object* evacuate(Object* object) {
    uint32_t status = object->status;
    if ((status & kForwarded) != 0) return expand(static_cast<HeapReference>(object->hash));
    const Class& klass = *class_table()[status >> Object::kClassShift];
    const size_t size = object_size(object, klass);
    const uint32_t age = (status & Object::kAgeMask) >> Object::kAgeShift;
    uintptr_t target = survivor_top;
    if (age < tenuring_threshold && target + size <= survivor_end) {
      survivor_top = target + size;
      survival->kept[age] += size;
      status += 1U << Object::kAgeShift;
    } else {
      target = old_top;
      old_top = target + size;
      survival->promoted[age] += size;
      old_starts.record(target, old_top);
    }
    __builtin_prefetch(pointer_to<char>(target + 256), 1);
    copy_bytes(target, address_of(object), size);
    auto* copy = pointer_to<Object>(target);
    copy->status = status;
    *object = {status | kForwarded, bits_at(target)};
    scan(copy, klass);
    return copy;
  }

  [[gnu::always_inline]] void scan(Object* copy, const Class& klass) {
    visit_layout(
        copy, klass, [&] [[gnu::always_inline]] (Slots fields) { push_all(fields); },
        [&] [[gnu::always_inline]] (Slots elements) {
          if (elements.count() > ArraySlices::kSliceLength) {
            slices->add(elements);
          } else {
            push_all(elements);
          }
        },
        [&] [[gnu::always_inline]] (Object * reference) {
          HeapReference& referent = referent_of(reference);
          if (!is_condemned(referent)) return;
          if ((expand(referent)->status & kForwarded) != 0 || !references->discover(reference)) push(referent);
        });
  }

  [[gnu::always_inline]] void drain() {
    for (;;) {
      while (!stack.is_empty()) {
        HeapReference* slot = stack.pop();
        Object* copy = evacuate(expand(*slot));
        *slot = compress(copy);
        if (address_of(slot) < young_start && address_of(copy) >= young_start) card_of(slot) = kBarrier.dirty;
      }
      if (slices->is_empty()) return;
      push_all(slices->take());
    }
  }
};

class YoungTrace final : public Trace {
 public:
  explicit YoungTrace(const Copier& copier) : copier_(copier) {}

  [[nodiscard]] const Copier& copier() const { return copier_; }

  [[gnu::noinline]] void drain() {
    Copier local = copier_;
    local.drain();
    copier_ = local;
  }

  void visit_root(Object*& root) {
    if (copier_.is_condemned(compress(root))) root = copier_.evacuate(root);
  }

  // An old reference object holds a young referent strongly, since the reference itself may be dead.
  void scan_cards(const CardedSpace& space, CardedSpace::Cards cards) {
    space.scan_dirty_cards(
        cards, [&](HeapReference& slot) { copier_.push(slot); },
        [&] {
          if (!copier_.stack.is_empty()) drain();
        });
  }

  Object* survivor(Object* object) override {
    if (!copier_.is_condemned(compress(object))) return object;
    return (object->status & kForwarded) != 0 ? expand(static_cast<HeapReference>(object->hash)) : nullptr;
  }
  Object* revive(Object* object) override {
    visit_root(object);
    drain();
    return object;
  }
  void visit_weak_roots(RootVisitor visit) override { visit_remembered_roots(Strength::Weak, visit); }

 private:
  Copier copier_;
};

}  // namespace

bool Scavenger::reserve(const Generations& spaces) {
  // Each young slot is pushed at most once, and old ones only a few cards at a time.
  return stack_.reserve((spaces.young_region().size / sizeof(HeapReference) * sizeof(HeapReference*)) + kMiB);
}

Survival Scavenger::collect(Host& host, Generations& spaces, References& references, size_t survivor_size,
                            uint32_t tenuring_threshold) {
  Space& from = spaces.survivors();
  Space& to = spaces.empty_survivors();
  const uintptr_t low = std::min(from.start(), spaces.eden.start());
  const uintptr_t high = std::max(from.top(), spaces.eden.top());
  Survival survival;
  ArraySlices slices;
  YoungTrace trace({.stack = WorkStack<HeapReference*>(stack_),
                    .condemned_start = bits_at(low),
                    .condemned_size = bits_at(high - low),
                    .young_start = spaces.young_region().start,
                    .survivor_top = to.start(),
                    .survivor_end = to.start() + survivor_size,
                    .old_top = spaces.old.top(),
                    .old_starts = spaces.old.starts(),
                    .tenuring_threshold = tenuring_threshold,
                    .survival = &survival,
                    .slices = &slices,
                    .references = &references});

  // Threads come first: what they hold is likeliest to die soon, so it has first claim on the survivor space.
  const auto visit_root = [&](Object*& root) { trace.visit_root(root); };
  host.visit_thread_roots(visit_root);
  visit_root(references.pending());
  trace.drain();
  visit_remembered_roots(Strength::Strong, visit_root);
  trace.drain();
  trace.scan_cards(spaces.image, CardedSpace::Cards::Keep);
  trace.scan_cards(spaces.old, CardedSpace::Cards::Clean);
  references.process(trace);

  spaces.old.set_top(trace.copier().old_top);
  to.set_top(trace.copier().survivor_top);
  from.set_top(from.start());
  spaces.eden.set_top(spaces.eden.start());
  spaces.swap_survivors();
  prune_remembered_roots();
  return survival;
}

}  // namespace dewar::gc
