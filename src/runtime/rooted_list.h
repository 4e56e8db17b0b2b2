// As many Rooted variables as the caller finds that it needs.
#pragma once

#include <vector>

#include "base/check.h"
#include "runtime/threads/thread.h"

namespace dewar {

class RootedList {
 public:
  RootedList(Thread& thread, size_t capacity) : thread_(thread), outer_(thread.rooted) { links_.reserve(capacity); }
  ~RootedList() { thread_.rooted = outer_; }
  RootedList(const RootedList&) = delete;
  RootedList& operator=(const RootedList&) = delete;

  // No younger Rooted may be in scope.
  void add(Object* object) {
    CHECK(links_.size() < links_.capacity());  // The links must not move.
    thread_.rooted = &links_.emplace_back(object, thread_.rooted);
  }
  Object*& operator[](size_t index) { return links_[index].object; }

 private:
  Thread& thread_;
  RootLink* outer_;
  std::vector<RootLink> links_;
};

}  // namespace dewar
