// Reachability, capacity, unloading and verification.
#include <gtest/gtest.h>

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

TEST(Heap, OneLongListCanFillTheHeap) {
  constexpr size_t kUsable = kHeapSize - heap::kReserveBytes;
  Vm& vm = Vm::fresh();
  options.VerifyHeap = false;
  Object*& head = vm.root(nullptr);
  size_t length = 0;
  while (Object* node = vm.make(vm.node)) {
    node->field<size_t>(kNumber) = length++;
    set_reference(node, kLeft, std::exchange(head, node));
  }
  EXPECT_EQ(length, kUsable / kNodeSize);
  for (Object* node = head; node != nullptr; node = get_reference(node, kLeft)) {
    ASSERT_EQ(node->field<size_t>(kNumber), --length);
  }
  EXPECT_EQ(length, 0U);

  head = nullptr;
  constexpr auto kLength = static_cast<int32_t>((kUsable - Array::kDataOffset) / 4);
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

TEST(Heap, ABurstOfGlobalRootsGivesItsMemoryBack) {
  constexpr size_t kRoots = 100'000, kOneKeptIn = 10'000;
  for (const bool are_young : {false, true}) {
    Vm& vm = Vm::fresh();
    const size_t before = RecordArena::total_held_bytes();
    std::vector<Root*> roots;
    for (size_t index = 0; index < kRoots; ++index) {
      roots.push_back(new_global_root(vm.make(vm.node), Strength::Strong));
      roots.back()->object->hash = index;
    }
    if (!are_young) vm.collect_fully();
    EXPECT_GT(RecordArena::total_held_bytes(), before + kMiB);
    for (size_t index = 0; index < kRoots; ++index) {
      if (index % kOneKeptIn != 0) delete_global_root(roots[index], Strength::Strong);
    }
    for (int count = 0; are_young && count < 4; ++count) vm.collect_young();
    EXPECT_LE(RecordArena::total_held_bytes(), before + ((kRoots / kOneKeptIn + 1) * kPageSize));

    vm.collect_fully();
    EXPECT_EQ(heap::used_bytes(), kRoots / kOneKeptIn * kNodeSize);
    for (size_t index = 0; index < kRoots; index += kOneKeptIn) {
      EXPECT_EQ(roots[index]->object->hash, index);
      delete_global_root(roots[index], Strength::Strong);
    }
  }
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

TEST(HeapDeathTest, UnderStressALargeOldSpaceIsStillVerifiedNowAndThen) {
  Vm& vm = Vm::fresh();
  Object*& old = vm.root(vm.make(vm.object_array, 20 * kMiB / sizeof(HeapReference)));
  vm.collect_fully();
  const auto spoil_a_clean_card = [&] {
    options.StressGC = true;
    options.StressRate = 1'000'000'000;  // No full collection.
    vm.collect_young();
    as_array(old)->elements<HeapReference>()[1000] = compress(old + 1);
    for (int count = 0; count < 16; ++count) vm.collect_young();
  };
  EXPECT_DEATH(spoil_a_clean_card(), "which is no object");
}

}  // namespace
}  // namespace dewar::toy
