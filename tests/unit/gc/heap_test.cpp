// Reachability, capacity, unloading and verification, and random graphs against a shadow model.
#include <gtest/gtest.h>

#include <unordered_map>

#include "base/random.h"
#include "gc/reserve.h"
#include "toy_vm.h"

namespace dewar::toy {
namespace {

std::vector<Object*> take_pending() {
  std::vector<Object*> pending;
  for (Object* next = heap::take_pending_references(); next != nullptr;) {
    pending.push_back(next);
    next = exchange_reference(next->field<HeapReference>(kDiscovered), nullptr);
  }
  return pending;
}

// Each object's hash is its index in the model; 0 stands for null.
class ShadowedGraph {
 public:
  ShadowedGraph(Vm& vm, uint64_t seed) : vm_(vm), random_(seed) { vm.roots.resize(kRoots); }

  void step() {
    const size_t chosen = random_.below(kRoots);
    Object* value = random_.below(2) == 0 ? make() : wander();
    Object* holder = wander();
    if (holder == nullptr || shadows_[holder->hash].edges.empty() || random_.below(16) == 0) {
      vm_.roots[chosen] = value;
      root_ids_[chosen] = id_of(value);
      return;
    }
    std::vector<uint32_t>& edges = shadows_[holder->hash].edges;
    const size_t index = random_.below(edges.size());
    store_reference(slots_of(holder)[index], value);
    edges[index] = id_of(value);
  }

  // With `exact`, the heap must also hold nothing else.
  void compare(bool exact) {
    std::unordered_map<uint32_t, Object*> seen{{0, nullptr}};
    std::vector<std::pair<uint32_t, Object*>> work;
    work.reserve(kRoots);
    for (size_t index = 0; index < kRoots; ++index) work.emplace_back(root_ids_[index], vm_.roots[index]);
    size_t live_bytes = 0;
    while (!work.empty()) {
      const auto [id, object] = work.back();
      work.pop_back();
      ASSERT_EQ(id_of(object), id);
      const auto [entry, is_new] = seen.emplace(id, object);
      ASSERT_EQ(entry->second, object);
      if (!is_new) continue;
      const Shadow& shadow = shadows_[id];
      ASSERT_EQ(object->klass(), shadow.klass);
      ASSERT_EQ(object->status & Object::kLockMask, id % 3);
      live_bytes += size_of(object);
      if (shadow.klass != vm_.object_array) ASSERT_EQ(last_word(object), id);
      for (size_t index = 0; index < shadow.edges.size(); ++index) {
        work.emplace_back(shadow.edges[index], load_reference(slots_of(object)[index]));
      }
    }
    if (exact) EXPECT_EQ(heap::used_bytes(), live_bytes);
  }

 private:
  static constexpr size_t kRoots = 200;
  struct Shadow {
    const Class* klass = nullptr;
    std::vector<uint32_t> edges;
  };

  static uint32_t id_of(const Object* object) { return object != nullptr ? object->hash : 0; }
  static uint32_t& last_word(Object* object) { return object->field<uint32_t>(size_of(object) - sizeof(uint32_t)); }
  static HeapReference* slots_of(Object* object) {
    return &object->field<HeapReference>(object->klass()->is_array() ? Array::kDataOffset : kLeft);
  }

  Object* make() {
    const uint64_t kind = random_.below(8);
    const Class* klass = std::array{vm_.object_array, vm_.int_array, vm_.node}[std::min<uint64_t>(kind, 2)];
    const uint64_t longest = random_.below(2000) == 0 ? 400'000 : size_t{2} << random_.below(10);
    const auto length = static_cast<int32_t>(1 + random_.below(longest));
    Object* object = vm_.make(klass, length);
    CHECK(object != nullptr);
    object->hash = shadows_.size();
    object->status |= object->hash % 3;
    if (klass != vm_.object_array) last_word(object) = object->hash;
    const size_t edges = klass == vm_.node ? 2 : static_cast<size_t>(klass == vm_.object_array) * length;
    shadows_.push_back({klass, std::vector<uint32_t>(edges)});
    return object;
  }

  Object* wander() {
    Object* object = vm_.roots[random_.below(kRoots)];
    while (object != nullptr && !shadows_[object->hash].edges.empty() && random_.below(6) != 0) {
      Object* next = load_reference(slots_of(object)[random_.below(shadows_[object->hash].edges.size())]);
      if (next == nullptr) break;
      object = next;
    }
    return object;
  }

  Vm& vm_;
  Random random_;
  std::vector<Shadow> shadows_{1};
  std::array<uint32_t, kRoots> root_ids_{};
};

TEST(Heap, RandomGraphsMatchTheirShadow) {
  for (uint64_t seed = 1; seed <= 4; ++seed) {
    SCOPED_TRACE(seed);
    Vm& vm = Vm::fresh();
    options.StressGC = seed % 2 == 0;
    options.StressRate = 1000;
    const uint64_t young_before = vm.young_collections;
    ShadowedGraph graph(vm, seed);
    for (int round = 1; round <= 10; ++round) {
      for (int step = 0; step < 10'000; ++step) graph.step();
      if (round % 5 == 0) vm.collect_fully();
      ASSERT_NO_FATAL_FAILURE(graph.compare(round % 5 == 0));
    }
    EXPECT_GT(vm.young_collections - young_before, options.StressGC ? 100U : 0U);
  }
}

TEST(Heap, OneLongListCanFillTheHeap) {
  Vm& vm = Vm::fresh();
  options.VerifyHeap = false;
  Object*& head = vm.root(nullptr);
  size_t length = 0;
  while (Object* node = vm.make(vm.node)) {
    node->field<size_t>(kNumber) = length++;
    set_reference(node, kLeft, std::exchange(head, node));
  }
  EXPECT_EQ(length, (kHeapSize - heap::kReserveBytes) / kNodeSize);
  for (Object* node = head; node != nullptr; node = get_reference(node, kLeft)) {
    ASSERT_EQ(node->field<size_t>(kNumber), --length);
  }
  EXPECT_EQ(length, 0U);

  head = nullptr;
  constexpr auto kLength = static_cast<int32_t>((kHeapSize - heap::kReserveBytes - Array::kDataOffset) / 4);
  Array* array = as_array(vm.make(vm.int_array, kLength));
  ASSERT_NE(array, nullptr);
  EXPECT_EQ(std::count(array->elements<int32_t>(), array->elements<int32_t>() + kLength, 0), kLength);
}

TEST(Heap, ReferencesAreClearedInOrderOfStrength) {
  for (const auto collect : {&Vm::collect_young, &Vm::collect_fully}) {
    Vm& vm = Vm::fresh();
    Object*& target = vm.root(vm.make(vm.node));
    Object*& weak = vm.refer(Shape::WeakReference, target);
    Object*& final = vm.refer(Shape::FinalReference, target);
    Object*& phantom = vm.refer(Shape::PhantomReference, target);
    Root* weak_root = new_global_root(target, Strength::Weak);
    (vm.*collect)();
    EXPECT_EQ(get_reference(weak, kReferent), target);
    EXPECT_FALSE(heap::has_pending_references());

    target = nullptr;
    (vm.*collect)();
    EXPECT_EQ(take_pending(), (std::vector{final, weak}));
    EXPECT_EQ(get_reference(weak, kReferent), nullptr);
    EXPECT_NE(weak_root->object, nullptr);
    EXPECT_EQ(get_reference(final, kReferent), weak_root->object);
    (vm.*collect)();
    EXPECT_FALSE(heap::has_pending_references());

    set_reference(final, kReferent, nullptr);
    (vm.*collect)();
    EXPECT_EQ(take_pending(), std::vector{phantom});
    EXPECT_EQ(weak_root->object, nullptr);
    delete_global_root(weak_root, Strength::Weak);
  }
}

TEST(Heap, SoftReferencesLastUntilMemoryRunsOut) {
  Vm& vm = Vm::fresh();
  Object*& soft = vm.refer(Shape::SoftReference, vm.make(vm.int_array, kHeapSize / 6));
  vm.collect_fully();
  EXPECT_NE(get_reference(soft, kReferent), nullptr);
  EXPECT_NE(vm.make(vm.int_array, kHeapSize / 6), nullptr);
  EXPECT_EQ(get_reference(soft, kReferent), nullptr);
}

TEST(Heap, AnOwnerLivesThroughItsInstancesOrItsHolder) {
  Vm& vm = Vm::fresh();
  Owner& owner = vm.new_owner();
  set_root(owner.holder, vm.make(vm.node));
  const Root* constant = add_root(owner, vm.make(vm.int_array, 7));
  Object*& keeper = vm.root(vm.make(vm.new_class(owner, Shape::Instance, kNodeSize)));
  vm.collect_young();
  vm.collect_fully();
  keeper = owner.holder.object;
  vm.collect_fully();
  ASSERT_TRUE(vm.unloaded.empty());
  EXPECT_EQ(as_array(constant->object)->length, 7);

  keeper = nullptr;
  vm.collect_fully();
  EXPECT_EQ(vm.unloaded, std::vector{&owner});
  EXPECT_EQ(heap::used_bytes(), 0U);
}

TEST(HeapDeathTest, VerificationFindsAMissingCardMark) {
  Vm& vm = Vm::fresh();
  Object*& old = vm.root(vm.make(vm.node));
  vm.collect_fully();
  const auto store_without_barrier = [&] {
    const HeapReference young = compress(vm.make(vm.node));
    old->field<HeapReference>(kLeft) = young;
    vm.collect_young();
  };
  EXPECT_DEATH(store_without_barrier(), "the card is clean");
}

}  // namespace
}  // namespace dewar::toy
