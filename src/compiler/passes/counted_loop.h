// Loops whose int counter moves by a constant step towards a limit.
#pragma once

#include <optional>

#include "compiler/ir/editor.h"

namespace dewar::compiler {

struct CountedLoop {
  const Loop& loop;
  Node* counter;  // A phi of the header.
  int64_t step;
  // Every whole turn passes the branch that ends `test`, which goes to `stay` while `counter + lead` has not passed the
  // limit, nor reached it unless that is included. The lead is 0 or the step.
  Block* test;
  Block* stay;
  int64_t lead;
  Node* limit;
  bool includes_limit;

  static std::optional<CountedLoop> of(const Loop& loop);

  [[nodiscard]] Node* start() const { return counter->inputs[0]; }
  [[nodiscard]] int64_t direction() const { return step > 0 ? 1 : -1; }
  // As a Long: the farthest that the counter can be when it passes the test. The limit must be invariant.
  Node* last_to_stay(Editor& editor) const;
  // If the Int is `slope * counter + an invariant`, with a slope that is small and not 0.
  [[nodiscard]] std::optional<int64_t> slope_of(const Node* value, int depth = 4) const;
  // Such an Int for that Long value of the counter, in 64 bits, where it cannot wrap.
  Node* evaluate(Editor& editor, Node* value, Node* counter_value) const;
};

}  // namespace dewar::compiler
