// Record arenas, locks, container limits and the stress schedule.
#include <gtest/gtest.h>
#include <pthread.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstring>

#include "base/control_groups.h"
#include "base/options.h"
#include "base/record_arena.h"
#include "base/stress.h"
#include "base/virtual_memory.h"
#include "unit/base/scratch_directory.h"

namespace dewar {
namespace {

size_t resident_record_pages() {
  std::vector<unsigned char> pages(kRecordRegion.size / kPageSize);
  CHECK(mincore(pointer_to<void>(kRecordRegion.start), kRecordRegion.size, pages.data()) == 0);
  return std::ranges::count_if(pages, [](unsigned char page) { return (page & 1) != 0; });
}

// An arena whose allocations are all filled with one byte, so that an overlap shows.
struct MarkedArena {
  void allocate(size_t bytes) {
    auto* start = static_cast<char*>(arena.allocate(bytes));
    ASSERT_EQ(address_of(start) % 8, 0U);
    ASSERT_EQ(std::string_view(start, bytes).find_first_not_of('\0'), std::string_view::npos);
    std::memset(start, mark, bytes);
    blocks.emplace_back(start, bytes);
  }
  void release() {
    for (const std::string_view block : blocks) ASSERT_EQ(block.find_first_not_of(mark), std::string_view::npos);
    blocks.clear();
    arena.release();
  }

  RecordArena arena;
  char mark = 1;
  std::vector<std::string_view> blocks;
};

TEST(RecordArenas, ComeAndGoWithoutGrowth) {
  Random random(1);
  std::vector<MarkedArena> arenas(200);
  for (int round = 0; round < 100'000; ++round) {
    MarkedArena& marked = arenas[random.below(arenas.size())];
    ASSERT_NO_FATAL_FAILURE(marked.release());
    marked.mark = static_cast<char>(1 + (round % 100));
    for (uint64_t count = 1 + random.below(4); count != 0; --count) {
      ASSERT_NO_FATAL_FAILURE(marked.allocate(random.below(random.below(200) == 0 ? 20'000 : 400)));
    }
  }
  EXPECT_LT(resident_record_pages() * kPageSize, 2 * RecordArena::total_held_bytes());
  for (MarkedArena& marked : arenas) marked.release();
  EXPECT_EQ(RecordArena::total_held_bytes(), 0U);
  EXPECT_EQ(resident_record_pages(), 0U);
}

TEST(RecordArenas, WasteLittleWhenLarge) {
  RecordArena arena;
  for (int count = 0; count < 10'000; ++count) arena.allocate(200);
  arena.allocate(40 * kMiB);
  EXPECT_LT(arena.held_bytes(), (40 * kMiB) + 2'100'000);
  arena.release();
}

TEST(RecordArenas, MayLieInTheirOwnChunk) {
  RecordArena first;
  auto* arena = first.make<RecordArena>();
  *arena = first;
  arena->allocate(kMiB);
  arena->release();
  EXPECT_EQ(RecordArena::total_held_bytes(), 0U);
}

TEST(VirtualMemory, DiscardsOnlyWholePagesAndNeverReplaces) {
  auto* start = static_cast<char*>(map_memory(3 * kPageSize));
  std::memset(start, 1, 3 * kPageSize);
  EXPECT_FALSE(map_memory_at({address_of(start), kPageSize}));
  discard_memory(start + 1, (3 * kPageSize) - 2);
  EXPECT_EQ(std::count(start, start + (3 * kPageSize), 0), static_cast<ptrdiff_t>(kPageSize));
  unmap_memory(start, 3 * kPageSize);
}

// Threads take turns in a ring, so a lost wake-up hangs and a broken lock miscounts.
TEST(Locks, HandOverInTurn) {
  constexpr int kThreads = 3;
  constexpr int kTurns = 2000;
  static Mutex lock;
  static Condition changed;
  static int joined = 0;
  static int turn = 0;
  const auto take_turns = [](void*) -> void* {
    const Locked locked(lock);
    const int place = joined++;
    for (int count = 0; count < kTurns; ++count) {
      while (turn % kThreads != place) changed.wait(lock);
      ++turn;
      changed.notify_all();
    }
    return nullptr;
  };
  pthread_t threads[kThreads];
  for (pthread_t& thread : threads) ASSERT_EQ(pthread_create(&thread, nullptr, take_turns, nullptr), 0);
  for (const pthread_t thread : threads) pthread_join(thread, nullptr);
  const Locked locked(lock);
  EXPECT_EQ(turn, kThreads * kTurns);
  EXPECT_FALSE(changed.wait(lock, 1000));
}

TEST(ControlGroups, Version2TakesTheTightestAncestor) {
  ScratchDirectory mount;
  mount.write("a/memory.max", "1048576\n");
  mount.write("a/cpu.max", "max 100000\n");
  mount.write("a/b/memory.max", "max\n");
  mount.write("a/b/cpu.max", "150000 100000\n");
  const GroupLimits limits = read_group_limits("0::/a/b\n", mount.path());
  EXPECT_EQ(limits.memory_bytes, kMiB);
  EXPECT_EQ(limits.processors, 2);
  EXPECT_EQ(read_group_limits("0::/\n", mount.path()).memory_bytes, UINT64_MAX);
  EXPECT_EQ(read_group_limits("", mount.path()).processors, INT_MAX);
}

TEST(ControlGroups, Version1FindsAGroupMountedAsTheRoot) {
  ScratchDirectory mount;
  mount.write("memory/memory.limit_in_bytes", "2097152\n");
  mount.write("cpu/cpu.cfs_quota_us", "300000\n");
  mount.write("cpu/cpu.cfs_period_us", "100000\n");
  const GroupLimits limits =
      read_group_limits("5:cpuset:/x\n4:memory:/docker/1\n2:cpu,cpuacct:/docker/1\n0::/\n", mount.path());
  EXPECT_EQ(limits.memory_bytes, 2 * kMiB);
  EXPECT_EQ(limits.processors, 3);
}

uint64_t firings_in(uint64_t chances) {
  StressSchedule schedule;
  uint64_t firings = 0;
  for (uint64_t passed = schedule.next_gap(); passed < chances; passed += schedule.next_gap() + 1) ++firings;
  return firings;
}

TEST(StressPace, BacksOffOrKeepsItsRate) {
  EXPECT_GT(firings_in(25'000), 250U);
  EXPECT_LT(firings_in(1'000'000'000), 6000U);
  options.StressRate = 1;
  EXPECT_EQ(firings_in(1000), 1000U);
  options.StressRate = 100;
  EXPECT_NEAR(static_cast<double>(firings_in(1'000'000)), 10'000, 500);
  options = {};
}

}  // namespace
}  // namespace dewar
