// A mixed collection that runs out of room for its copies.
#include <gtest/gtest.h>

#include "toy_vm.h"

namespace dewar::toy {
namespace {

constexpr size_t kItemSize = kKiB;
constexpr size_t kItems = 20 * kMiB / kItemSize;

// Half of 20 MB of old items have died, so a mixed collection has the other half to copy. Returns how many of those it
// leaves where they are, if that much of Eden is alive too.
size_t bytes_left_in_place(size_t young_bytes) {
  constexpr std::string_view kFlags[] = {"-XX:+UseG1GC", "-Xmn12m", "-XX:MaxGCPauseMillis=100000",
                                         "-XX:InitiatingHeapOccupancyPercent=100", "-XX:ParallelGCThreads=1"};
  Vm& vm = Vm::fresh(kFlags);
  const Class* item_class = vm.new_class(*vm.node->owner, Shape::Instance, kItemSize, {kLeft, 2});
  Object*& items = vm.root(vm.make(vm.object_array, kItems));
  const auto item = [&](size_t index) { return get_element(as_array(items), index); };
  const auto partner_of = [&](size_t index) { return item(index % 64 == 0 ? index / 128 * 64 : index - 2); };
  for (size_t index = 0; index < kItems; ++index) {
    Object* made = vm.make(item_class);
    made->hash = index;
    set_element(as_array(items), index, made);
  }
  for (int count = 0; count < 8; ++count) vm.collect_fully();  // Until little promotion is expected.
  for (size_t index = 1; index < kItems; index += 2) set_element(as_array(items), index, nullptr);
  Vm::run_cycle();

  std::vector<const Object*> places;
  for (size_t index = 0; index < kItems; index += 2) {
    Object* young = vm.make(vm.node);
    young->hash = index;
    set_reference(item(index), kLeft, young);
    set_reference(item(index), kRight, partner_of(index));
    places.push_back(item(index));
  }
  Object*& list = vm.root(nullptr);
  for (size_t bytes = 0; bytes < young_bytes; bytes += kItemSize) {
    Object* made = vm.make(item_class);
    set_reference(made, kLeft, std::exchange(list, made));
  }
  const uint64_t full_before = Vm::full_collections();
  vm.collect_young();
  size_t left = 0;
  for (size_t index = 0; index < kItems; index += 2) left += item(index) == places[index / 2] ? kItemSize : 0;

  list = nullptr;
  vm.collect_young();
  EXPECT_EQ(Vm::full_collections(), full_before);
  for (size_t index = 0; index < kItems; index += 2) {
    CHECK(item(index)->hash == index && get_reference(item(index), kLeft)->hash == index);
    CHECK(get_reference(item(index), kRight) == partner_of(index));
  }
  return left;
}

TEST(EvacuationFailure, OldObjectsStayInPlaceWithoutAFullCollection) {
  const size_t never_condemned = bytes_left_in_place(0);
  EXPECT_LT(never_condemned, 3 * kMiB);
  const size_t left = bytes_left_in_place(17 * kMiB / 2);
  EXPECT_GT(left, never_condemned + kMiB);
  EXPECT_LT(left, 8 * kMiB);
}

}  // namespace
}  // namespace dewar::toy
