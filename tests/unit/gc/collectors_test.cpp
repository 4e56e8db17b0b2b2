// Every collector against a shadow model: several threads change one random graph while it is collected.
#include <gtest/gtest.h>

#include <cstdio>

#include "base/random.h"
#include "base/text.h"
#include "gc/observer.h"
#include "toy_vm.h"

namespace dewar::toy {
namespace {

enum class Barrier : uint8_t { Whole, WithoutCardMark, WithoutShading };

void require_agreement(bool agrees) {
  if (!agrees) fatal("the heap differs from the model");
}

// Each object's hash is its index in the model; 0 stands for null. Nothing reaches a safepoint under the lock.
class ShadowedGraph {
 public:
  ShadowedGraph(Vm& vm, Barrier barrier) : vm_(vm), barrier_(barrier) { vm.roots.resize(kRoots); }

  ShadowedGraph(const ShadowedGraph&) = delete;
  ShadowedGraph& operator=(const ShadowedGraph&) = delete;
  ~ShadowedGraph() { heap_observer = {}; }

  // So that the model sees a fault before the collector stumbles over it, which it may do in a dead object too.
  void compare_after_each_collection() {
    watched_ = this;
    heap_observer.collection_ends = [](std::string_view, std::string_view) {
      if (shading_routine() == nullptr) watched_->compare_all_objects();  // The walk would shade them all.
    };
  }

  void mutate(uint64_t seed, int steps) {
    vm_.run_threads(kThreads, [&](size_t thread) {
      Random random((seed * kThreads) + thread);
      for (int count = 0; count < steps; ++count) step(random);
    });
  }

  // With `exact`, the heap must also hold nothing else.
  void compare(bool exact) {
    std::vector<Object*> seen(shadows_.size());
    std::vector<Object*> work;
    size_t reached = 0;
    const auto reach = [&](uint32_t id, Object* object) {
      require_agreement(id_of(object) == id && (id != 0 || object == nullptr));
      require_agreement(seen[id] == nullptr || seen[id] == object);
      if (std::exchange(seen[id], object) != object) work.push_back(object);
    };
    for (size_t index = 0; index < kRoots; ++index) reach(root_ids_[index], vm_.roots[index]);
    for (; !work.empty(); ++reached) {
      Object* object = work.back();
      work.pop_back();
      const uint32_t id = object->hash;
      const Shadow& shadow = shadows_[id];
      require_agreement(object->klass() == shadow.klass && (object->status & Object::kLockMask) == id % 3);
      require_agreement(shadow.klass == vm_.object_array || last_word(object) == id);
      for_each_edge(object, reach);
    }
    if (!exact) return;
    size_t objects = 0;
    heap::for_each_object([&](Object* /*object*/) { ++objects; });
    EXPECT_EQ(objects, reached);
  }

 private:
  static constexpr size_t kRoots = 200;
  static constexpr size_t kThreads = 3;
  struct Shadow {
    const Class* klass = nullptr;
    std::vector<uint32_t> edges;
  };

  static uint32_t id_of(const Object* object) { return object != nullptr ? object->hash : 0; }
  static uint32_t& last_word(Object* object) { return object->field<uint32_t>(size_of(object) - sizeof(uint32_t)); }
  static HeapReference* slots_of(Object* object) {
    return &object->field<HeapReference>(object->klass()->is_array() ? Array::kDataOffset : kLeft);
  }

  // With the id that the model expects there, unless both are null.
  void for_each_edge(Object* object, FunctionRef<void(uint32_t, Object*)> visit) const {
    const HeapReference* slot = slots_of(object);
    const std::vector<uint32_t>& edges = shadows_[object->hash].edges;
    for (const uint32_t *edge = edges.data(), *end = edge + edges.size(); edge != end; ++edge, ++slot) {
      if (*edge != 0 || *slot != HeapReference::Null) visit(*edge, load_reference(*slot));
    }
  }

  void compare_all_objects() const {
    std::vector<Object*> places(shadows_.size());
    heap::for_each_object([&](Object* object) { places[object->hash] = object; });
    const auto check = [&](uint32_t id, Object* object) { require_agreement(places[id] == object); };
    for (size_t index = 0; index < kRoots; ++index) check(root_ids_[index], vm_.roots[index]);
    heap::for_each_object([&](Object* object) { for_each_edge(object, check); });
  }

  void step(Random& random) {
    vm_.poll();
    Object* made = random.below(2) == 0 ? make(random) : nullptr;
    const std::scoped_lock lock(lock_);
    if (made != nullptr) describe(made);
    Object* holder = wander(random);
    Object* value = made != nullptr ? made : random.below(2) == 0 ? wander(random) : steal(random);
    if (holder == nullptr || shadows_[holder->hash].edges.empty() || random.below(64) == 0) {
      const size_t chosen = random.below(kRoots);
      if (value != nullptr && shadows_[value->hash].edges.empty()) return;
      vm_.roots[chosen] = value;
      root_ids_[chosen] = id_of(value);
    } else {
      link(holder, random.below(shadows_[holder->hash].edges.size()), value);
    }
  }

  void link(Object* holder, size_t index, Object* value) {
    HeapReference& slot = slots_of(holder)[index];
    if (barrier_ == Barrier::Whole) {
      store_reference(slot, value);
    } else {
      if (barrier_ != Barrier::WithoutShading) shade_contents(slot);
      store_release(slot, compress(value));
      if (barrier_ != Barrier::WithoutCardMark) card_of(&slot) = kBarrier.dirty;
    }
    shadows_[holder->hash].edges[index] = id_of(value);
  }

  Object* make(Random& random) {
    const uint64_t kind = random.below(8);
    const Class* klass = std::array{vm_.object_array, vm_.int_array, vm_.node}[std::min<uint64_t>(kind, 2)];
    const uint64_t longest = random.below(500) == 0 ? 400'000 : size_t{2} << random.below(10);
    Object* object = vm_.make(klass, static_cast<int32_t>(1 + random.below(longest)));
    CHECK(object != nullptr);
    return object;
  }

  void describe(Object* object) {
    const Class* klass = object->klass();
    object->hash = shadows_.size();
    object->status |= object->hash % 3;
    if (klass != vm_.object_array) last_word(object) = object->hash;
    const size_t edges = klass == vm_.node ? 2 : klass == vm_.object_array ? as_array(object)->length : 0;
    shadows_.push_back({klass, std::vector<uint32_t>(edges)});
  }

  Object* wander(Random& random) {
    Object* object = vm_.roots[random.below(kRoots)];
    while (object != nullptr && !shadows_[object->hash].edges.empty() && random.below(6) != 0) {
      Object* next = load_reference(slots_of(object)[random.below(shadows_[object->hash].edges.size())]);
      if (next == nullptr) break;
      require_agreement(next->hash < shadows_.size() && next->klass() == shadows_[next->hash].klass);
      object = next;
    }
    return object;
  }

  // Takes an object from its holder, which is how a program hides one from a concurrent marker.
  Object* steal(Random& random) {
    Object* holder = wander(random);
    if (holder == nullptr || shadows_[holder->hash].edges.empty()) return nullptr;
    const size_t index = random.below(shadows_[holder->hash].edges.size());
    Object* stolen = load_reference(slots_of(holder)[index]);
    link(holder, index, nullptr);
    return stolen;
  }

  static inline ShadowedGraph* watched_ = nullptr;
  Vm& vm_;
  Barrier barrier_;
  std::mutex lock_;
  std::vector<Shadow> shadows_{1};
  std::array<uint32_t, kRoots> root_ids_{};
};

Vm& fresh_vm(std::string_view flags) {
  std::vector<std::string_view> words{"-XX:ParallelGCThreads=4", "-XX:ConcGCThreads=2"};
  while (!flags.empty()) words.push_back(take_until(flags, ' '));
  return Vm::fresh(words);
}

void run_graph(Vm& vm, uint64_t seed, Barrier barrier, bool compares_often = false) {
  options.StressGC = seed % 2 == 0;
  options.StressRate = 2000;
  ShadowedGraph graph(vm, barrier);
  if (compares_often) graph.compare_after_each_collection();
  for (int round = 1; round <= 6; ++round) {
    graph.mutate((100 * seed) + round, 4000);
    if (round % 3 == 0) vm.collect_fully();
    graph.compare(round % 3 == 0);
  }
}

// A process has one heap, so each collector is a suite.
class Collector : public testing::TestWithParam<std::string_view> {};

TEST_P(Collector, RandomGraphsMatchTheirShadow) {
  for (uint64_t seed = 1; seed <= 2; ++seed) {
    Vm& vm = fresh_vm(GetParam());
    const uint64_t young_before = Vm::young_collections();
    run_graph(vm, seed, Barrier::Whole);
    EXPECT_GT(Vm::young_collections() - young_before, options.StressGC ? 50U : 0U);
  }
}

TEST_P(Collector, OneLongListCanFillTheHeapAndLeaveIt) {
  Vm& vm = fresh_vm(GetParam());
  options.VerifyHeap = false;
  Object*& head = vm.root(nullptr);
  size_t length = 0;
  while (Object* node = vm.make(vm.node)) {
    node->field<size_t>(kNumber) = length++;
    set_reference(node, kLeft, std::exchange(head, node));
  }
  EXPECT_GE(length * kNodeSize, kHeapSize - kMiB - (64 * kKiB));
  for (Object* node = head; node != nullptr; node = get_reference(node, kLeft)) {
    CHECK(node->field<size_t>(kNumber) == --length);
  }
  EXPECT_EQ(length, 0U);
  head = nullptr;
  EXPECT_NE(vm.make(vm.int_array, (kHeapSize - kMiB - Array::kDataOffset) / 4), nullptr);
}

#define COLLECTOR(name, flags) INSTANTIATE_TEST_SUITE_P(name, Collector, testing::Values(flags))
COLLECTOR(Default, "");
COLLECTOR(Serial, "-XX:+UseSerialGC -Xms32m");
COLLECTOR(ParNew, "-XX:+UseParNewGC");
COLLECTOR(Parallel, "-XX:+UseParallelGC");
COLLECTOR(Cms, "-XX:+UseConcMarkSweepGC -XX:PretenureSizeThreshold=2k");
COLLECTOR(SerialCms, "-XX:+UseConcMarkSweepGC -XX:-UseParNewGC -XX:-UseCMSCompactAtFullCollection");
COLLECTOR(G1, "-XX:+UseG1GC");

// The model is of use only if it can fail. The heap's own verifier is off, so that it is the model that does.
void expect_failure_without(Barrier barrier, std::string_view flags) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto run = [&] {
    run_graph(fresh_vm(flags), 2, Barrier::Whole, true);
    std::fputs("the whole barrier holds\n", stderr);
    for (uint64_t seed = 2; seed <= 200; seed += 2) {
      Vm& vm = fresh_vm(flags);
      options.VerifyHeap = false;
      run_graph(vm, seed, barrier, true);
    }
  };
  EXPECT_DEATH(run(), "the whole barrier holds.*the heap differs from the model");
}

TEST(BarrierDeathTest, TheModelMissesTheCardMark) {
  expect_failure_without(Barrier::WithoutCardMark, "-XX:+UseConcMarkSweepGC");
}
TEST(BarrierDeathTest, TheModelMissesTheShading) { expect_failure_without(Barrier::WithoutShading, "-XX:+UseG1GC"); }

}  // namespace
}  // namespace dewar::toy
