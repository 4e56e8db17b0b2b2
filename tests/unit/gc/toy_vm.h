// Just enough of a VM to drive the heap: threads that poll, a few classes and a vector of roots.
#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>
#include <vector>

#include "base/arguments.h"
#include "base/options.h"
#include "gc/access.h"
#include "gc/heap.h"
#include "gc/roots.h"
#include "model/class.h"

namespace dewar::toy {

// A node has two references and a number; a reference object has the fields of java.lang.ref.
inline constexpr uint32_t kLeft = 8, kRight = 12, kNumber = 16, kNodeSize = 24;
inline constexpr uint32_t kReferent = 8, kDiscovered = 12, kNext = 16, kTimestamp = 24, kReferenceSize = 32;
inline constexpr size_t kHeapSize = 32 * kMiB;

class Vm final : public Host {
 public:
  // The heap lies at a fixed address, so the tests of a process share one, made with the first `flags`. Each gets it
  // empty.
  static Vm& fresh(std::span<const std::string_view> flags = {}) {
    static auto& vm = *new Vm(flags);
    options.StressGC = false;
    options.StressRate = 0;
    options.VerifyHeap = true;
    vm.roots.clear();
    heap::take_pending_references();
    vm.collect_fully();
    vm.unloaded.clear();
    return vm;
  }

  Owner& new_owner() {
    auto* owner = arena_.make<Owner>();
    owner->next = std::exchange(all_owners, owner);
    return *owner;
  }
  Class* new_class(Owner& owner, Shape shape, uint32_t size, ReferenceRun run = {}) {
    auto* klass = arena_.make<Class>();
    *klass = {.id = ++last_id_, .instance_size = size, .shape = shape, .element_shift = 2, .owner = &owner};
    klass->reference_runs = arena_.make_span<ReferenceRun>(run.count != 0 ? 1 : 0);
    for (ReferenceRun& only : klass->reference_runs) only = run;
    class_table()[klass->id] = klass;
    return klass;
  }

  // Null if the heap is full.
  Object* make(const Class* klass, int32_t length = 0) {
    const size_t bytes = klass->is_array() ? Array::size_for(length, klass->element_shift) : klass->instance_size;
    Object* object = self_->try_allocate(bytes);
    if (object == nullptr) object = heap::allocate_slowly(*self_, bytes);
    if (object == nullptr) return nullptr;
    object->status = klass->id << Object::kClassShift;
    if (klass->is_array()) as_array(object)->length = length;
    return object;
  }
  Object*& root(Object* object) { return roots.emplace_back(object); }
  Object*& refer(Shape shape, Object* referent) {
    Object*& place = root(referent);
    Object* reference = make(new_class(*boot_, shape, kReferenceSize, {kNext, 1}));
    set_reference(reference, kReferent, place);
    return place = reference;
  }

  void collect_fully() { heap::collect_fully(*self_, CollectionCause::Explicit); }
  static void run_cycle() { heap::collect_concurrently(*self_, CollectionCause::Explicit); }
  void collect_young() {
    for (const uint64_t seen = young_collections(); young_collections() == seen;) make(node);
  }
  static uint64_t young_collections() { return heap::collector_usage(0).collections; }
  static uint64_t full_collections() { return heap::collector_usage(1).collections; }

  // Runs `body` on each of that many new mutators, and waits for them.
  void run_threads(size_t count, FunctionRef<void(size_t)> body) {
    step_aside(*self_, [&] {
      std::vector<std::jthread> threads;
      threads.reserve(count);
      for (size_t index = 0; index < count; ++index) {
        threads.emplace_back([&, index] { as_mutator([&] { body(index); }); });
      }
    });
  }
  void poll() {
    if (load_relaxed(is_pausing_)) step_aside(*self_, [] {});
  }

  void pause(Mutator& caller, FunctionRef<void()> work) override {
    std::unique_lock lock(lock_);
    if (is_pausing_) {
      lock.unlock();
      step_aside(caller, [] {});
      return pause(caller, work);
    }
    store_relaxed(is_pausing_, true);
    changed_.wait(lock, [&] { return running_ == 1; });
    work();
    store_relaxed(is_pausing_, false);
    changed_.notify_all();
  }
  bool start_background_thread() override {
    std::thread([this] {
      is_background_ = true;
      as_mutator([] { heap::work_in_background(*self_); });
    }).detach();
    return true;
  }
  void step_aside(Mutator& /*caller*/, FunctionRef<void()> work) override {
    stop_running();
    work();
    if (is_background_) std::this_thread::sleep_for(std::chrono::microseconds(100));
    start_running();
  }
  // The background thread is often held up, so that the program changes even a small heap in mid-cycle.
  bool is_awaited(const Mutator& /*mutator*/) override {
    return load_relaxed(is_pausing_) || fetch_add(asked_, 1) % 8 == 0;
  }
  void for_each_mutator(FunctionRef<void(Mutator&)> visit) override {
    for (Mutator& mutator : mutators_) visit(mutator);
  }
  void visit_thread_roots(RootVisitor visit) override {
    for (Object*& place : roots) visit(place);
  }
  void visit_active_owners(FunctionRef<void(Owner&)> /*visit*/) override {}
  void unload(Owner* dead) override {
    for (; dead != nullptr; dead = dead->next) unloaded.push_back(dead);
  }
  void collection_finished() override {}

  std::deque<Object*> roots;
  std::vector<Owner*> unloaded;
  Class* node;
  Class* object_array;
  Class* int_array;

 private:
  explicit Vm(std::span<const std::string_view> flags) {
    CHECK(parse_arguments(flags, false).has_value());
    options.MaxHeapSize = kHeapSize;
    attach();
    CHECK(heap::initialize(*this).has_value());
    const auto place = [](KnownField field, uint32_t offset) {
      known_library.field_offsets[static_cast<size_t>(field)] = offset;
    };
    place(KnownField::Reference_referent, kReferent);
    place(KnownField::Reference_discovered, kDiscovered);
    place(KnownField::Reference_next, kNext);
    place(KnownField::SoftReference_timestamp, kTimestamp);
    boot_ = &new_owner();
    boot_->is_permanent = true;
    node = new_class(*boot_, Shape::Instance, kNodeSize, {kLeft, 2});
    object_array = new_class(*boot_, Shape::ReferenceArray, 0);
    int_array = new_class(*boot_, Shape::PrimitiveArray, 0);
  }

  void attach() {
    start_running();
    const std::scoped_lock lock(lock_);
    self_ = &mutators_.emplace_back();
  }
  void as_mutator(FunctionRef<void()> body) {
    attach();
    body();
    stop_running();
  }
  void start_running() {
    std::unique_lock lock(lock_);
    changed_.wait(lock, [&] { return !is_pausing_; });
    ++running_;
  }
  void stop_running() {
    const std::scoped_lock lock(lock_);
    --running_;
    changed_.notify_all();
  }

  static inline thread_local Mutator* self_ = nullptr;
  static inline thread_local bool is_background_ = false;
  uint32_t asked_ = 0;
  std::mutex lock_;
  std::condition_variable changed_;
  size_t running_ = 0;
  bool is_pausing_ = false;
  std::deque<Mutator> mutators_;
  RecordArena arena_;
  Owner* boot_;
  ClassId last_id_ = kClassIdLimit / 2;  // Clear of the ids that other tests use.
};

}  // namespace dewar::toy
