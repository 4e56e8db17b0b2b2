// Copies depth first, from a stack of slots, so that an object ends up next to what it refers to.
#include "gc/scavenger.h"

#include <cstring>

#include "base/system.h"
#include "gc/observer.h"
#include "gc/root_set.h"
#include "gc/young.h"

namespace dewar::gc {
namespace {

// In the status of an object that has been copied; its hash field then holds the copy's reference.
constexpr uint32_t kForwarded = 1U << 6;
static_assert((kForwarded & Object::kCollectorMask) == kForwarded);

constexpr size_t kLargestBuffer = 32 * kKiB;
constexpr size_t kStripe = 256 * kKiB;  // Of the old space, whose cards one worker scans.

using SlotPool = WorkPool<HeapReference*>;

uint32_t bits_of(HeapReference reference) { return static_cast<uint32_t>(reference); }
uint32_t bits_at(uintptr_t address) { return static_cast<uint32_t>(address >> reference_shift); }
uint64_t& header_word(Object* object) { return object->field<uint64_t>(0); }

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

  [[gnu::always_inline]] Object* evacuate(Object* object) {
    uint64_t word = load_relaxed(header_word(object));
    auto header = std::bit_cast<Object>(word);
    if ((header.status & kForwarded) != 0) return expand(static_cast<HeapReference>(header.hash));
    const Class& klass = *class_table()[header.status >> Object::kClassShift];
    const size_t size = object_size(object, klass);
    const uint32_t age = (header.status & Object::kAgeMask) >> Object::kAgeShift;
    const bool was_young = !kWatches || address_of(object) >= young_start;
    const bool stays_young = was_young && age < tenuring_threshold && fits_in_survivors(size);
    if (!stays_young && !old.fits(size)) [[unlikely]] {
      old = baggage->old_buffers.make_room(old.top, size);
      CHECK(old.fits(size));
    }
    const uintptr_t target = stays_young ? survivors.top : old.top;
    const auto forwarding = std::bit_cast<uint64_t>(Object{header.status | kForwarded, bits_at(target)});
    // The loser needs only the copy's address, so the winner copies afterwards.
    if (kShared && !compare_exchange(header_word(object), word, forwarding)) {
      return expand(static_cast<HeapReference>(std::bit_cast<Object>(word).hash));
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

template <bool kShared, bool kWatches>
class alignas(kCacheLine) Worker final : public Trace {
 public:
  Worker(Scavenge& scavenge, size_t index)
      : baggage_{scavenge,
                 {scavenge.survivors, scavenge.survivor_buffer_size},
                 {scavenge.promoted, scavenge.old_buffer_size}},
        copier_{.stack = scavenge.stacks.of(index),
                .condemned_start = bits_at(scavenge.condemned.start),
                .condemned_size = bits_at(scavenge.condemned.size),
                .young_start = young_start,
                .old_starts = scavenge.spaces.old.starts(),
                .tenuring_threshold = scavenge.plan.tenuring_threshold,
                .watched = scavenge.carded,
                .watch = scavenge.plan.watch} {}

  // Once the worker has its final address.
  void settle() { copier_.baggage = &baggage_; }

  [[gnu::noinline]] void drain() {
    auto local = copier_;
    local.drain();
    copier_ = local;
  }

  // Slots that have waited in the pool are fetched, and then their objects, all at once.
  bool refill(SlotPool& pool) {
    if (!pool.take(copier_.stack, baggage_.slices)) return false;
    for (auto slots = copier_.stack; !slots.is_empty();) __builtin_prefetch(slots.pop(), 1);
    for (auto slots = copier_.stack; !slots.is_empty();) __builtin_prefetch(expand(*slots.pop()), 1);
    return true;
  }

  // Threads come first: what they hold is likeliest to die soon, so it has first claim on the survivor space.
  void copy_from_roots() {
    const Scavenge& scavenge = baggage_.scavenge;
    const auto visit = [&](Object*& root) { visit_root(root); };
    const int64_t start = monotonic_nanoseconds();
    scavenge.host.visit_thread_roots(visit);
    baggage_.survival.root_nanoseconds = monotonic_nanoseconds() - start;
    visit(References::pending());
    drain();
    if (scavenge.needs_all_roots) {
      for_each_strong_root([&](Root& root) { visit(root.object); });
    } else {
      visit_remembered_roots(Strength::Strong, visit);
    }
    drain();
    const CardedSpace& image = scavenge.spaces.image;
    image.for_each_dirty_run(image.used_region(), CardedSpace::Cards::Keep, [&](Region run) {
      baggage_.survival.cards += run.size / kCardSize;
      image.for_each_slot(run, [&](HeapReference& slot) { copier_.push(slot); });
      if (!copier_.stack.is_empty()) drain();
    });
  }

  // Copies as it goes, or else leaves the slots in the pool.
  void scan_old_cards(bool may_copy) {
    constexpr size_t kLargestBacklog = 1024;
    Scavenge& scavenge = baggage_.scavenge;
    const Region carded = scavenge.carded;
    const size_t stripe = kShared ? kStripe : scavenge.spaces.old.reserved().size;
    for (size_t offset = 0; (offset = fetch_add(scavenge.next_stripe, stripe)) < carded.size;) {
      const Region range{carded.start + offset, std::min(stripe, carded.size - offset)};
      scavenge.spaces.old.for_each_dirty_run(range, CardedSpace::Cards::Clean, [&](Region run) {
        scan_run(run, may_copy);
        if (may_copy && !copier_.stack.is_empty()) drain();
        if (copier_.stack.size() > kLargestBacklog) scavenge.pool.give_all(copier_.stack, baggage_.slices);
      });
    }
    if (!may_copy) scavenge.pool.give_all(copier_.stack, baggage_.slices);
  }

  void hand_in_references() { baggage_.scavenge.references.adopt(baggage_.references); }
  void finish(Survival& total) {
    baggage_.survivor_buffers.retire(copier_.survivors.top);
    baggage_.old_buffers.retire(copier_.old.top);
    total.add(baggage_.survival);
    if (copier_.watch.marker != nullptr) copier_.watch.marker->adopt(baggage_.for_marker);
    if (copier_.watch.regions != nullptr) copier_.watch.regions->remember(baggage_.for_regions);
  }

  Object* survivor(Object* object) override {
    if (!copier_.meet(compress(object), nullptr, false)) return object;
    return (object->status & kForwarded) != 0 ? expand(static_cast<HeapReference>(object->hash)) : nullptr;
  }
  Object* revive(Object* object) override {
    visit_root(object);
    drain();
    return object;
  }
  void visit_weak_roots(RootVisitor visit) override {
    if (!baggage_.scavenge.needs_all_roots) return visit_remembered_roots(Strength::Weak, visit);
    for_each_global_root(Strength::Weak, [&](Root& root) { visit(root.object); });
  }

 private:
  [[gnu::noinline]] void visit_root(Object*& root) {
    if (copier_.meet(compress(root), nullptr, true)) root = copier_.evacuate(root);
  }

  // An old reference object holds a condemned referent strongly, since the reference itself may be dead.
  void scan_run(Region run, bool may_copy) {
    baggage_.survival.cards += run.size / kCardSize;
    baggage_.scavenge.spaces.old.scan(
        run,
        [&](Slots slots) {
          // The marker has yet to scan this object, and will not if it is dead.
          if (kWatches && copier_.watch.marker != nullptr && copier_.watch.marker->is_white(address_of(slots.begin))) {
            return slots.for_each([&](HeapReference& slot) { copier_.push(slot, false); });
          }
          may_copy ? copier_.push_all(slots) : copier_.push_elements(slots);
        },
        [&](Object* reference) {
          HeapReference& referent = referent_of(reference);
          if (copier_.meet(referent, &referent, false)) {
            copier_.stack.push(&referent);
          } else if (kWatches && copier_.watch.marker != nullptr) {
            copier_.watch.marker->revisit_reference(reference, baggage_.for_marker);
          }
        });
  }

  Baggage baggage_;
  Copier<kShared, kWatches> copier_;
};

template <bool kShared, bool kWatches>
Survival run_scavenge(Scavenge& scavenge, Workers& workers) {
  std::vector<Worker<kShared, kWatches>> gang;
  gang.reserve(workers.count());
  for (size_t index = 0; index < workers.count(); ++index) gang.emplace_back(scavenge, index).settle();

  if (scavenge.plan.old.promotes_into_holes()) workers.run([&](size_t index) { gang[index].scan_old_cards(false); });
  scavenge.pool.trace(workers, [&](size_t index) -> auto& {
    if (index == 0) gang[index].copy_from_roots();
    gang[index].scan_old_cards(true);
    return gang[index];
  });
  scavenge.pool.stop_sharing();
  for (auto& worker : gang) worker.hand_in_references();
  scavenge.references.process(gang.front());

  Survival survival;
  for (auto& worker : gang) worker.finish(survival);
  return survival;
}

}  // namespace

bool Scavenger::reserve(const Generations& spaces, size_t most_workers) {
  // Each slot of a copy is pushed at most once, and those on cards only a few cards at a time.
  const size_t most_copied =
      spaces.young_region().size + (barrier_kind() == BarrierKind::Cards ? 0 : spaces.old.reserved().size);
  return stacks_.reserve(most_workers, (most_copied + kMiB) / sizeof(HeapReference));
}

Survival Scavenger::collect(Host& host, Generations& spaces, References& references, Workers& workers,
                            const ScavengePlan& plan) {
  Space& from = spaces.survivors();
  Space& to = spaces.empty_survivors();
  const uintptr_t low = std::min(from.start(), spaces.eden.start());
  const uintptr_t high = std::max(from.top(), spaces.eden.top());
  const bool is_shared = workers.count() > 1;
  const size_t fair_share = align_down(plan.survivor_size / (8 * workers.count()), kCacheLine);
  SpaceEnd survivors;
  survivors.open({to.start(), plan.survivor_size + Space::kOverrun}, nullptr);
  // A worker that is alone takes all that there is, and so leaves no gaps.
  Scavenge scavenge{.host = host,
                    .spaces = spaces,
                    .references = references,
                    .plan = plan,
                    .stacks = stacks_,
                    .pool = pool_,
                    .survivors = survivors,
                    .promoted = plan.old.begin_promotion(),
                    .condemned = {low, high - low},
                    .carded = spaces.old.used_region(),
                    .survivor_buffer_size = is_shared ? std::clamp(fair_share, kKiB, kLargestBuffer) : SIZE_MAX,
                    .old_buffer_size = is_shared || plan.old.promotes_into_holes() ? kLargestBuffer : SIZE_MAX,
                    .needs_all_roots = plan.watch.regions != nullptr && plan.watch.regions->needs_all_roots()};
  const bool watches = plan.watch.marker != nullptr || plan.watch.regions != nullptr || heap_observer.moved != nullptr;
  const auto run = is_shared ? (watches ? run_scavenge<true, true> : run_scavenge<true, false>)
                             : (watches ? run_scavenge<false, true> : run_scavenge<false, false>);
  Survival survival = run(scavenge, workers);
  survival.workers = workers.count();

  plan.old.end_promotion();
  to.set_top(survivors.top());
  from.set_top(from.start());
  spaces.eden.set_top(spaces.eden.start());
  spaces.swap_survivors();
  prune_remembered_roots();
  return survival;
}

void Scavenger::release_memory() {
  stacks_.release();
  pool_.release();
}

}  // namespace dewar::gc
