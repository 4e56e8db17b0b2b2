// An object's first bit is set when it is pushed, which does not touch the object; the rest when it is scanned.
#include "gc/marker.h"

#include "base/options.h"
#include "gc/root_set.h"

namespace dewar::gc {
namespace {

class FullTrace final : public Trace {
 public:
  FullTrace(const MarkBitmap& marks, const Scratch& stack, uintptr_t movable_start, References& references)
      : marks_(marks), stack_(stack), movable_start_(movable_start), references_(references) {}

  [[gnu::always_inline]] void reach(Object* object) {
    if (is_reached(object)) return;
    marks_.add(address_of(object));
    stack_.push(compress(object));
  }

  [[gnu::noinline]] void reach_owner(Owner& owner) {
    if (std::exchange(owner.is_marked, true)) return;
    for_each_root_of(owner, [&](Root& root) { reach(root.object); });
  }

  // Scanning finds an owner through its classes; one that only its holder keeps alive needs a further round.
  void close() {
    do {
      drain();
      for (Owner* owner = all_owners; owner != nullptr; owner = owner->next) {
        Object* holder = owner->holder.object;
        if (!owner->is_marked && holder != nullptr && is_reached(holder)) reach_owner(*owner);
      }
    } while (!stack_.is_empty());
  }

  Object* survivor(Object* object) override {
    if (std::exchange(has_revived_, false)) close();
    return is_reached(object) ? object : nullptr;
  }
  Object* revive(Object* object) override {
    reach(object);
    has_revived_ = true;
    return object;
  }
  void visit_weak_roots(RootVisitor visit) override {
    for_each_global_root(Strength::Weak, [&](Root& root) { visit(root.object); });
  }

 private:
  // Null and the image's objects lie below the movable spaces.
  [[nodiscard]] bool is_reached(const Object* object) const {
    return address_of(object) < movable_start_ || marks_.has(address_of(object));
  }

  [[gnu::always_inline]] void reach_all(Slots slots) {
    slots.for_each([&] [[gnu::always_inline]] (HeapReference slot) { reach(expand(slot)); });
  }

  [[gnu::always_inline]] void scan(Object* object) {
    const Class& klass = *object->klass();
    marks_.add_range(address_of(object), address_of(object) + object_size(object, klass));
    if (!klass.owner->is_marked) [[unlikely]]
      reach_owner(*klass.owner);
    if (klass.shape == Shape::Mirror) [[unlikely]] {
      if (const Class* mirrored = class_of_mirror(object)) reach_owner(*mirrored->owner);
    }
    visit_layout(
        object, klass, [&] [[gnu::always_inline]] (Slots fields) { reach_all(fields); },
        [&](Slots elements) {
          if (elements.count() > ArraySlices::kSliceLength) {
            slices_.add(elements);
          } else {
            reach_all(elements);
          }
        },
        [&](Object* reference) {
          Object* referent = expand(referent_of(reference));
          if (!is_reached(referent) && !references_.discover(reference)) reach(referent);
        });
  }

  // Objects wait in a short queue between the stack and their scan, while they are fetched.
  void drain() {
    constexpr size_t kQueueLength = 8;
    Object* queue[kQueueLength];
    size_t entered = 0;
    size_t left = 0;
    for (;;) {
      while (entered - left < kQueueLength && !stack_.is_empty()) {
        Object* object = expand(stack_.pop());
        __builtin_prefetch(object);
        queue[entered++ % kQueueLength] = object;
      }
      if (entered != left) {
        scan(queue[left++ % kQueueLength]);
      } else if (!slices_.is_empty()) {
        reach_all(slices_.take());
      } else {
        return;
      }
    }
  }

  const MarkBitmap marks_;
  WorkStack<HeapReference> stack_;
  ArraySlices slices_;
  const uintptr_t movable_start_;
  References& references_;
  bool has_revived_ = false;
};

}  // namespace

bool Marker::reserve(const Generations& spaces) {
  // An object is pushed at most once.
  const size_t most_objects = spaces.old.reserved().size / kObjectAlignment;
  return marks_.reserve(spaces.movable_region()) && stack_.reserve(most_objects * sizeof(HeapReference));
}

Owner* Marker::mark(Host& host, const Generations& spaces, References& references) {
  FullTrace trace(marks_, stack_, spaces.movable_region().start, references);
  host.visit_thread_roots([&](Object*& root) { trace.reach(root); });
  trace.reach(references.pending());
  for_each_global_root(Strength::Strong, [&](Root& root) { trace.reach(root.object); });
  spaces.image.scan_dirty_cards(
      CardedSpace::Cards::Keep, [&](HeapReference slot) { trace.reach(expand(slot)); }, [] {});
  host.visit_active_owners([&](Owner& owner) { trace.reach_owner(owner); });
  for (Owner* owner = all_owners; owner != nullptr; owner = owner->next) {
    if (owner->is_permanent || !options.ClassUnloading) trace.reach_owner(*owner);
  }
  trace.close();
  references.process(trace);
  trace.close();
  stack_.release();
  return take_unmarked_owners();
}

}  // namespace dewar::gc
