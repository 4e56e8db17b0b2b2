// Eden's size, from collections whose costs are made up.
#include "gc/sizing.h"

#include <gtest/gtest.h>

namespace dewar::gc {
namespace {

constexpr int64_t kMillisecond = 1'000'000;

struct Program {
  size_t survivors;  // Bytes at each collection, however large Eden is,
  size_t one_in;     // and one byte in so many of Eden as well, if this is not 0.
  bool survivors_die;
  int64_t pause_goal = 0;
};

// The program allocates a byte in a nanosecond, and copying one takes as long.
size_t eden_after(const Program& program, int64_t duration) {
  Sizing sizing({.maximum = kGiB,
                 .smallest_eden = 2 * kMiB,
                 .largest_eden = 256 * kMiB,
                 .survivor_ratio = 4,
                 .first_eden = 2 * kMiB,
                 .pause_goal = program.pause_goal},
                0);
  size_t kept = 0;
  for (int64_t now = 0; now < duration;) {
    const size_t eden = sizing.eden_size();
    Survival survival;
    survival.promoted[1] = program.survivors_die ? 0 : kept;
    survival.kept[0] = kept = program.survivors + (program.one_in != 0 ? eden / program.one_in : 0);
    const int64_t start = now + static_cast<int64_t>(eden);
    now = start + static_cast<int64_t>(survival.all_kept() + survival.all_promoted());
    sizing.young_collected({start, now}, eden, survival, 64 * kMiB);
  }
  return sizing.eden_size();
}

TEST(Sizing, EdenGrowsOnlyIfThatSavesCopying) {
  EXPECT_GE(eden_after({.survivors = kMiB, .survivors_die = true}, 1000 * kMillisecond), 16 * kMiB);
  EXPECT_LE(eden_after({.one_in = 4, .survivors_die = false}, 1000 * kMillisecond), 4 * kMiB);
  EXPECT_EQ(eden_after({.survivors = kKiB, .survivors_die = true}, 1000 * kMillisecond), 2 * kMiB);
}

TEST(Sizing, ALongRunBuysMoreThanAShortOne) {
  const Program program{.survivors = kMiB / 2, .survivors_die = true};
  EXPECT_GE(eden_after(program, 5000 * kMillisecond), 2 * eden_after(program, 500 * kMillisecond));
}

TEST(Sizing, ThePauseGoalCapsEden) {
  Program program{.one_in = 4, .survivors_die = true};
  EXPECT_GE(eden_after(program, 2000 * kMillisecond), 64 * kMiB);
  program.pause_goal = 3 * kMillisecond;
  EXPECT_EQ(eden_after(program, 2000 * kMillisecond), 12 * kMiB);
}

}  // namespace
}  // namespace dewar::gc
