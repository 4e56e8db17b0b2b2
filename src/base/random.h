#pragma once

#include <cstdint>

namespace dewar {

// 2^64 over the golden ratio. A product with it has well-mixed high bits.
inline constexpr uint64_t kGoldenMultiplier = 0x9e37'79b9'7f4a'7c15;

// SplitMix64: seeded, so that stress runs replay.
class Random {
 public:
  explicit constexpr Random(uint64_t seed = 0) : state_(seed) {}

  uint64_t next() {
    uint64_t mixed = state_ += kGoldenMultiplier;
    mixed = (mixed ^ (mixed >> 30)) * 0xbf58'476d'1ce4'e5b9;
    mixed = (mixed ^ (mixed >> 27)) * 0x94d0'49bb'1331'11eb;
    return mixed ^ (mixed >> 31);
  }
  uint64_t below(uint64_t bound) { return next() % bound; }

 private:
  uint64_t state_;
};

}  // namespace dewar
