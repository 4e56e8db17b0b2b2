// The table of probes, at its limit.
#include <gtest/gtest.h>

#include "runtime/probes/probe.h"

namespace dewar {
namespace {

TEST(Probes, TheIdleProbeStandsInOnceNumbersRunOut) {
  next_probe = kProbeLimit;
  EXPECT_FALSE(has_run_out_of_probes());
  for (int attempt = 0; attempt < 3; ++attempt) EXPECT_EQ(add_probe({.effect = ProbeEffect::Write}), kIdleProbe);
  EXPECT_TRUE(has_run_out_of_probes());
  EXPECT_EQ(next_probe, kProbeLimit + 1);  // So it never wraps.
}

}  // namespace
}  // namespace dewar
