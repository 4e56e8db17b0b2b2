// The recording is a list of JSON arrays, one a line, each starting with its kind. tool/trace/recording.d.ts has them
// all.
#pragma once

#include <concepts>
#include <string>
#include <utility>

#include "base/format.h"

namespace dewar::trace {

// A JSON array. Text is modified UTF-8.
class List {
 public:
  List() = default;
  template <typename... Items>
  static List of(const Items&... items) {
    List list;
    (list.add(items), ...);
    return list;
  }

  void add(std::string_view text);
  void add(const List& list) { next() += list.json(); }
  void add(std::integral auto number) { next() += format("{}", +number); }

  [[nodiscard]] std::string json() const { return '[' + items_ + ']'; }
  [[nodiscard]] bool is_empty() const { return items_.empty(); }
  bool operator==(const List&) const = default;

 private:
  std::string& next() { return items_.empty() ? items_ : items_ += ','; }

  std::string items_;
};

// What has been recorded, and not written yet.
class Records {
 public:
  template <typename... Items>
  void add(std::string_view kind, const Items&... items) {
    text_ += List::of(kind, items...).json() + '\n';
  }
  std::string take() { return std::exchange(text_, {}); }

 private:
  std::string text_;
};

}  // namespace dewar::trace
