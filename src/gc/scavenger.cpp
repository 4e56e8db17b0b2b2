// The course of a young collection: its workers, their roots and cards, and the spaces afterwards.
#include "gc/scavenger.h"

#include "base/system.h"
#include "gc/copier.h"
#include "gc/root_set.h"
#include "gc/young.h"

namespace dewar::gc {
namespace {

constexpr size_t kLargestBuffer = 32 * kKiB;
constexpr size_t kStripe = 256 * kKiB;  // Of the old space, whose cards one worker scans.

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
    return (object->status & kForwarded) != 0 ? copier_.forwardee(object, *object) : nullptr;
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
