// Values that span several units. Code is aligned only to a unit.
#pragma once

#include <cstring>

#include "interpreter/register_code.h"

namespace dewar {

template <typename T>
T read_units(const Unit* at) {
  T value;
  std::memcpy(&value, at, sizeof value);
  return value;
}

// For the ops that come in runs, such as one for each type or condition.
constexpr Op operator+(Op first, int position) { return static_cast<Op>(static_cast<int>(first) + position); }
constexpr int operator-(Op op, Op first) { return static_cast<int>(op) - static_cast<int>(first); }
constexpr bool is_between(Op op, Op first, Op last) { return first <= op && op <= last; }

constexpr bool is_probe(Op op) { return is_between(op, Op::EnterContext, Op::Step); }

// Positions within a switch.
struct SwitchLayout {
  static constexpr int kKey = 1, kDefault = 2, kCount = 4, kCases = 6;
};

}  // namespace dewar
