// A sequence of any length in bounded memory: when it is full, neighbours are joined and later items are joined in
// groups of twice the size. A short sequence is kept exactly.
#pragma once

#include <cstddef>
#include <vector>

namespace dewar::tool::gcview {

// An Item has `void join(const Item& later)`.
template <typename Item, size_t kMostItems>
class Series {
  static_assert(kMostItems % 2 == 0);

 public:
  void add(const Item& item) {
    if (added_++ % group_size_ != 0) return items_.back().join(item);
    if (items_.size() == kMostItems) {
      for (size_t index = 0; index < kMostItems / 2; ++index) {
        items_[index] = items_[2 * index];
        items_[index].join(items_[(2 * index) + 1]);
      }
      items_.resize(kMostItems / 2);
      group_size_ *= 2;
    }
    items_.push_back(item);
  }

  [[nodiscard]] const std::vector<Item>& items() const { return items_; }
  [[nodiscard]] size_t group_size() const { return group_size_; }

 private:
  std::vector<Item> items_;
  size_t added_ = 0, group_size_ = 1;
};

}  // namespace dewar::tool::gcview
