#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>
#include <vector>

namespace dewar {

// A set of small numbers below a fixed limit. Up to 128 it needs no allocation. Binary operations need equal limits.
class BitSet {
 public:
  BitSet() = default;
  explicit BitSet(size_t limit) {
    if (limit > 64 * kInlineWords) large_.resize((limit + 63) / 64);
  }

  [[nodiscard]] bool has(size_t index) const { return ((words()[index / 64] >> (index % 64)) & 1) != 0; }
  void add(size_t index) { words()[index / 64] |= uint64_t{1} << (index % 64); }
  void remove(size_t index) { words()[index / 64] &= ~(uint64_t{1} << (index % 64)); }
  void clear() { std::ranges::fill(words(), 0); }

  // Returns whether this set grew.
  bool add_all(const BitSet& other) {
    const auto mine = words();
    const auto theirs = other.words();
    uint64_t added = 0;
    for (size_t word = 0; word < mine.size(); ++word) {
      added |= theirs[word] & ~mine[word];
      mine[word] |= theirs[word];
    }
    return added != 0;
  }

  bool add_all_except(const BitSet& other, const BitSet& excluded) {
    const auto mine = words();
    const auto theirs = other.words();
    const auto unwanted = excluded.words();
    uint64_t added = 0;
    for (size_t word = 0; word < mine.size(); ++word) {
      added |= theirs[word] & ~unwanted[word] & ~mine[word];
      mine[word] |= theirs[word] & ~unwanted[word];
    }
    return added != 0;
  }

  template <typename Visit>
  void for_each(const Visit& visit) const {
    const auto mine = words();
    for (size_t word = 0; word < mine.size(); ++word) {
      for (uint64_t bits = mine[word]; bits != 0; bits &= bits - 1) visit((64 * word) + std::countr_zero(bits));
    }
  }

 private:
  static constexpr size_t kInlineWords = 2;
  [[nodiscard]] std::span<uint64_t> words() { return large_.empty() ? std::span<uint64_t>(small_) : large_; }
  [[nodiscard]] std::span<const uint64_t> words() const {
    return large_.empty() ? std::span<const uint64_t>(small_) : large_;
  }

  uint64_t small_[kInlineWords] = {};
  std::vector<uint64_t> large_;
};

}  // namespace dewar
