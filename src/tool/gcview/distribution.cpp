#include "tool/gcview/distribution.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace dewar::tool::gcview {

void Distribution::add(Bin bin) {
  constexpr int kDroppedBits = 13;  // A float keeps its exponent and 10 bits of its fraction.
  Bin& own = bins_[std::bit_cast<uint32_t>(static_cast<float>(bin.longest)) >> kDroppedBits];
  own = {std::max(own.longest, bin.longest), own.count + bin.count};
  count_ += bin.count;
}

void Distribution::add(double seconds) {
  add(Bin{seconds, 1});
  total_ += seconds;
}

void Distribution::add(const Distribution& other) {
  for (const auto& [key, bin] : other.bins_) add(bin);
  total_ += other.total_;
}

std::vector<Distribution::Bin> Distribution::sorted_bins() const {
  std::vector<Bin> sorted;
  sorted.reserve(bins_.size());
  for (const auto& [key, bin] : bins_) sorted.push_back(bin);
  std::ranges::sort(sorted, {}, &Bin::longest);
  return sorted;
}

double Distribution::percentile(double percent) const {
  // Counted in thousandths, since 99.9 has no exact double.
  const uint64_t rank = ((std::llround(percent * 10) * count_) + 999) / 1000;
  uint64_t passed = 0;
  for (const Bin& bin : sorted_bins()) {
    if ((passed += bin.count) >= rank) return bin.longest;
  }
  return 0;
}

}  // namespace dewar::tool::gcview
