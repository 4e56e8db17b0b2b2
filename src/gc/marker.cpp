// An object's first bit is set when it is pushed, which does not touch the object; the rest when it is scanned.
#include "gc/marker.h"

#include "base/options.h"
#include "gc/root_set.h"

namespace dewar::gc {
namespace {

// What the workers of one marking share.
struct Marking {
  const MarkBitmap& marks;
  const WorkerStacks<HeapReference>& stacks;
  WorkPool<HeapReference>& pool;
  References& references;
  Region condemned;  // Whatever lies outside is live.
  const FunctionRef<bool()>* must_stop = nullptr;
};

template <bool kShared>
class alignas(kCacheLine) Tracer final : public Trace {
 public:
  Tracer(const Marking& marking, size_t worker)
      : marks_(marking.marks), stack_(marking.stacks.of(worker)), condemned_(marking.condemned), marking_(marking) {}

  [[gnu::always_inline]] void reach(Object* object) {
    if (is_reached(object)) return;
    if constexpr (kShared) {
      if (!marks_.claim(address_of(object))) return;
    } else {
      marks_.add(address_of(object));
    }
    stack_.push(compress(object));
  }

  [[gnu::noinline]] void reach_owner(Owner& owner) {
    if (load_relaxed(owner.is_marked) || exchange(owner.is_marked, true)) return;
    for_each_root_of(owner, [&](Root& root) { reach(load_relaxed(root.object)); });
  }

  // Scanning finds an owner through its classes; one that only its holder keeps alive needs a further round.
  [[nodiscard]] bool reach_held_owners() {
    for (Owner* owner = load_acquire(all_owners); owner != nullptr; owner = owner->next) {
      const Object* holder = load_relaxed(owner->holder.object);
      if (!owner->is_marked && holder != nullptr && is_reached(holder)) reach_owner(*owner);
    }
    return !stack_.is_empty();
  }

  // Objects wait in a short queue between the stack and their scan, while they are fetched.
  [[gnu::noinline]] void drain() {
    constexpr size_t kQueueLength = 8;
    Object* queue[kQueueLength];
    size_t entered = 0;
    size_t left = 0;
    for (;;) {
      if (kShared && ++steps_ % kItemsBetweenLooks == 0 && !look_up()) {
        while (left != entered) stack_.push(compress(queue[left++ % kQueueLength]));
        return leave_work();
      }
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
  bool refill(WorkPool<HeapReference>& pool) {
    if (pool.take(stack_, slices_)) return true;
    marking_.references.adopt(found_);
    return false;
  }
  void leave_work() { marking_.pool.give_all(stack_, slices_); }

  // On this worker alone.
  void process_references() {
    marking_.pool.stop_sharing();
    marking_.references.process(*this);
    close();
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
  [[nodiscard]] bool is_reached(const Object* object) const {
    return !condemned_.contains(address_of(object)) || marks_.has(address_of(object));
  }

  void close() {
    do {
      drain();
    } while (reach_held_owners());
  }

  // False if the trace is interrupted.
  [[gnu::noinline]] bool look_up() {
    WorkPool<HeapReference>& pool = marking_.pool;
    pool.share_if_wanted(stack_, slices_);
    if (marking_.must_stop == nullptr) return true;
    if ((*marking_.must_stop)()) pool.interrupt();
    return !pool.is_interrupted();
  }

  [[gnu::always_inline]] void reach_all(Slots slots) {
    slots.for_each([&] [[gnu::always_inline]] (HeapReference & slot) { reach(expand(load_relaxed(slot))); });
  }

  [[gnu::always_inline]] void scan(Object* object) {
    const Class& klass = *object->klass();
    marks_.add_range<kShared>(address_of(object), address_of(object) + object_size(object, klass));
    if (!load_relaxed(klass.owner->is_marked)) [[unlikely]]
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
          Object* referent = expand(load_relaxed(referent_of(reference)));
          if (!is_reached(referent) && !marking_.references.discover(reference, found_)) reach(referent);
        });
  }

  const MarkBitmap marks_;
  WorkStack<HeapReference> stack_;
  ArraySlices slices_;
  ObjectList found_;
  const Region condemned_;
  const Marking& marking_;
  uint32_t steps_ = 0;
  bool has_revived_ = false;
};

template <bool kShared>
std::vector<Tracer<kShared>> tracers_for(const Marking& marking, const Workers& workers) {
  std::vector<Tracer<kShared>> tracers;
  tracers.reserve(workers.count());
  for (size_t worker = 0; worker < workers.count(); ++worker) tracers.emplace_back(marking, worker);
  return tracers;
}

// Those that live whatever the heap holds.
void for_each_active_owner(Host& host, FunctionRef<void(Owner&)> visit) {
  host.visit_active_owners(visit);
  for (Owner* owner = all_owners; owner != nullptr; owner = owner->next) {
    if (owner->is_permanent || !options.ClassUnloading) visit(*owner);
  }
}

template <bool kShared>
void mark_everything(const Marking& marking, Host& host, const CardedSpace& image, Workers& workers) {
  auto tracers = tracers_for<kShared>(marking, workers);
  Tracer<kShared>& first = tracers.front();
  host.visit_thread_roots([&](Object*& root) { first.reach(root); });
  first.reach(References::pending());
  for_each_global_root(Strength::Strong, [&](Root& root) { first.reach(root.object); });
  image.for_each_dirty_slot([&](HeapReference slot) { first.reach(expand(slot)); });
  for_each_active_owner(host, [&](Owner& owner) { first.reach_owner(owner); });
  do {
    marking.pool.trace(workers, [&](size_t worker) -> auto& { return tracers[worker]; });
  } while (first.reach_held_owners());
  first.process_references();
}

ConcurrentMarker* snapshot_marker = nullptr;

[[clang::preserve_all, gnu::force_align_arg_pointer]] void shade_for_snapshot(HeapReference reference) {
  snapshot_marker->shade(reference);
}

}  // namespace

bool Marker::reserve(const Generations& spaces, size_t most_workers) {
  // An object is pushed at most once.
  const size_t most_objects = spaces.old.reserved().size / kWordSize;
  return marks_.reserve(spaces.movable_region()) && stacks_.reserve(most_workers, most_objects);
}

Owner* Marker::mark(Host& host, const Generations& spaces, References& references, Workers& workers) {
  const Marking marking{marks_, stacks_, pool_, references, spaces.movable_region()};
  (workers.count() == 1 ? mark_everything<false> : mark_everything<true>)(marking, host, spaces.image, workers);
  stacks_.release();
  return take_unmarked_owners();
}

void Marker::clear() {
  marks_.clear();
  pool_.release();
}

bool ConcurrentMarker::reserve(const Generations& spaces) {
  old_ = spaces.old.reserved();
  return log_.reserve(old_.size / kWordSize * sizeof(HeapReference));
}

void ConcurrentMarker::revisit_reference(Object* reference, Findings& findings) {
  const HeapReference referent = referent_of(reference);
  if (!is_white(referent) || is_white(compress(reference))) return;
  if (!references_.discover(reference, findings.references)) findings.objects.push_back(referent);
}

void ConcurrentMarker::adopt(Findings& findings) {
  constexpr size_t kLargestBacklog = 64;
  references_.adopt(findings.references);
  // The same object may be found again and again, so the lists must not wait for ever.
  while (findings_.size() >= kLargestBacklog) take_findings(SIZE_MAX);
  if (!findings.objects.empty()) findings_.push_back(std::move(findings.objects));
}

void ConcurrentMarker::take_findings(size_t most) {
  if (findings_.empty()) return;
  ObjectList& objects = findings_.back();
  const size_t kept = objects.size() - std::min(objects.size(), most);
  ObjectList claimed;
  for (const HeapReference object : std::span(objects).subspan(kept)) {
    if (is_white(object) && marker_.marks_.claim(address_of(expand(object)))) claimed.push_back(object);
  }
  marker_.pool_.give(claimed);
  objects.resize(kept);
  if (kept == 0) findings_.pop_back();
}

void ConcurrentMarker::take_log() {
  const HeapReference* log = log_.as<HeapReference>();
  const size_t first = taken_;
  while (taken_ < load_relaxed(logged_) && load_acquire(log[taken_]) != HeapReference::Null) ++taken_;
  marker_.pool_.give({log + first, log + taken_});
}

bool ConcurrentMarker::trace(Workers& workers, FunctionRef<bool()> must_stop) {
  constexpr size_t kFindingsAtOnce = 8192;
  const Marking marking{marker_.marks_, marker_.stacks_, marker_.pool_, references_, old_, &must_stop};
  auto tracers = tracers_for<true>(marking, workers);
  for (;;) {
    take_findings(kFindingsAtOnce);
    take_log();
    if (marking.pool.is_empty() && findings_.empty()) {
      if (!tracers.front().reach_held_owners()) return true;
      tracers.front().leave_work();
    }
    if (must_stop()) return false;
    marking.pool.trace(workers, [&](size_t worker) -> auto& { return tracers[worker]; });
  }
}

void ConcurrentMarker::begin(size_t free_bytes) { references_.begin(free_bytes, false); }

void ConcurrentMarker::shade_owner(Owner& owner) {
  owner.is_marked = true;
  for_each_root_of(owner, [&](Root& root) { shade(compress(root.object)); });
}

void ConcurrentMarker::shade_active_owners(Host& host) {
  for_each_active_owner(host, [&](Owner& owner) {
    if (!owner.is_marked) shade_owner(owner);
  });
}

void ConcurrentMarker::shade_roots(Host& host) {
  host.visit_thread_roots([&](Object*& root) { shade(compress(root)); });
  shade(compress(References::pending()));
  for_each_global_root(Strength::Strong, [&](Root& root) { shade(compress(root.object)); });
  for (Owner* owner = all_owners; owner != nullptr; owner = owner->next) {
    if (owner->is_marked) shade_owner(*owner);
  }
  shade_active_owners(host);
}

void ConcurrentMarker::shade_overwritten(bool is_on) {
  snapshot_marker = this;
  shading_routine() = is_on ? shade_for_snapshot : nullptr;
}

Owner* ConcurrentMarker::finish() {
  const Marking marking{marker_.marks_, marker_.stacks_, marker_.pool_, references_, old_};
  Tracer<true>(marking, 0).process_references();
  Owner* dead = take_unmarked_owners();
  prune_remembered_roots();
  return dead;
}

void ConcurrentMarker::clear() {
  findings_.clear();
  log_.release();
  taken_ = logged_ = 0;
  marker_.stacks_.release();
  marker_.clear();
}

}  // namespace dewar::gc
