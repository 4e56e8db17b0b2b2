// A Java exception is a return value; the throwable itself waits, rooted, in Thread::pending_exception.
#pragma once

#include <type_traits>
#include <utility>

#include "base/check.h"

namespace dewar {

struct [[nodiscard]] Thrown {};

template <typename T>
class [[nodiscard]] Throws {
 public:
  Throws(Thrown) {}
  template <typename From>
    requires std::is_convertible_v<From, T>
  Throws(From&& value) : value_(std::forward<From>(value)), ok_(true) {}
  template <typename From>
    requires(!std::is_same_v<From, T> && std::is_convertible_v<From, T>)
  Throws(Throws<From> other) : ok_(other.ok()) {
    if (ok_) value_ = other.take();
  }

  [[nodiscard]] bool ok() const { return ok_; }
  T take() {
    DCHECK(ok_);
    return std::move(value_);
  }
  T value_or(T fallback) { return ok_ ? std::move(value_) : std::move(fallback); }

 private:
  T value_{};
  bool ok_ = false;
};

template <>
class [[nodiscard]] Throws<void> {
 public:
  Throws() = default;
  Throws(Thrown) : ok_(false) {}

  [[nodiscard]] bool ok() const { return ok_; }
  void take() const { DCHECK(ok_); }

 private:
  bool ok_ = true;
};

}  // namespace dewar

// The value of the expression; or returns from the enclosing function if it threw.
#define TRY(...)                                      \
  __extension__({                                     \
    _Pragma("clang diagnostic push");                 \
    _Pragma("clang diagnostic ignored \"-Wshadow\""); \
    auto tried = (__VA_ARGS__);                       \
    _Pragma("clang diagnostic pop");                  \
    if (!tried.ok()) [[unlikely]]                     \
      return ::dewar::Thrown{};                       \
    tried.take();                                     \
  })
