// Any number of durations, in bounded memory.
#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

namespace dewar::tool::gcview {

class Distribution {
 public:
  // Durations within 0.1% of each other, which the longest stands for.
  struct Bin {
    double longest = 0;
    uint64_t count = 0;
  };

  void add(double seconds);
  void add(const Distribution& other);

  [[nodiscard]] uint64_t count() const { return count_; }
  [[nodiscard]] double total() const { return total_; }
  [[nodiscard]] std::vector<Bin> sorted_bins() const;
  // By nearest rank, so it is a duration that occurred. 0 if there is none.
  [[nodiscard]] double percentile(double percent) const;

 private:
  void add(Bin bin);

  std::unordered_map<uint32_t, Bin> bins_;
  uint64_t count_ = 0;
  double total_ = 0;
};

}  // namespace dewar::tool::gcview
