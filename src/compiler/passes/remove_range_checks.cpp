// In a counted loop, replaces the bounds checks of `a[k * i + c]` by checks of the two ends before the loop.
#include <algorithm>
#include <bit>

#include "compiler/passes/counted_loop.h"
#include "compiler/passes/loops.h"
#include "compiler/passes/passes.h"

namespace dewar::compiler {
namespace {

// In a shorter loop, the checks of the ends cost more than they save.
constexpr float kLeastTurns = 3;

class Predication {
 public:
  Predication(const Compilation& compilation, const CountedLoop& counted)
      : editor_(compilation.graph, compilation.program), counted_(counted), loop_(counted.loop) {
    const bool is_long_enough = loop_.header->frequency >= kLeastTurns * loop_.preheader()->frequency;
    if (is_long_enough && !loop_.defines(counted.limit)) entry_ = entry_snapshot(compilation.program, loop_);
  }

  void run() {
    const BeforeTerminator before_loop(editor_, loop_.preheader());
    const List<Block*> backbone = backbone_of(loop_);
    for (uint32_t id = loop_.header->id; id <= loop_.last->id; ++id) {
      Block* block = editor_.graph.blocks[id];
      const bool is_tested = counted_.stay->dominates(block);
      const bool may_guard = entry_ != nullptr && std::ranges::find(backbone, block) != backbone.end();
      std::erase_if(block->nodes, [&](const Node* node) {
        if (!node->is(Opcode::Guard) || node->predicate != Predicate::Below) return false;
        return (is_tested && repeats_test(*node)) || (may_guard && check_ends(*node, is_tested));
      });
    }
  }

 private:
  // As in `for (i = 0; i < a.length; i++) a[i]`.
  [[nodiscard]] bool repeats_test(const Node& guard) const {
    return cannot_wrap() && counted_.step > 0 && guard.inputs[0] == counted_.counter &&
           guard.inputs[1] == counted_.limit && range_of(counted_.start()).low >= 0;
  }

  [[nodiscard]] bool cannot_wrap() const {
    return std::abs(counted_.step) == 1 && counted_.lead == 0 && !counted_.includes_limit;
  }

  bool check_ends(const Node& guard, bool is_tested) {
    Node* index = guard.inputs[0];
    Node* length = guard.inputs[1];
    const std::optional<int64_t> slope = counted_.slope_of(index);
    if (!slope || loop_.defines(length) || range_of(length).low < 0) return false;
    if (first_ == nullptr) find_ends();
    length = editor_.unary(Opcode::Convert, Kind::Long, length);
    Node* first = counted_.evaluate(editor_, index, first_);
    Node* last =
        counted_.evaluate(editor_, index, is_tested ? last_ : editor_.binary_with(Opcode::Add, last_, counted_.step));
    const bool rises = *slope * counted_.step > 0;
    const auto inside = [&](Node* end, bool is_low) {
      return is_low ? Check{Predicate::GreaterOrEqual, end, constant(0)} : Check{Predicate::Less, end, length};
    };
    // What comes before the test runs once even if the range is empty.
    require(is_tested ? inside(first, rises) : Check{Predicate::Below, first, length});
    require(inside(last, !rises));
    return true;
  }

  // The first and last values of the counter that pass the test, and the checks that no step wraps round.
  void find_ends() {
    const int64_t step = counted_.step;
    first_ = editor_.unary(Opcode::Convert, Kind::Long, counted_.start());
    last_ = counted_.last_to_stay(editor_);
    if (const int64_t stride = std::abs(step); stride != 1) {
      Node* span =
          step > 0 ? editor_.binary(Opcode::Subtract, last_, first_) : editor_.binary(Opcode::Subtract, first_, last_);
      Node* spare = std::has_single_bit(static_cast<uint64_t>(stride))
                        ? editor_.binary_with(Opcode::And, span, stride - 1)
                        : editor_.binary_with(Opcode::Remainder, span, stride);
      last_ = editor_.binary(step > 0 ? Opcode::Subtract : Opcode::Add, last_, spare);
    }
    const auto require_room = [&](Node* value, int64_t distance) {
      require(step > 0 ? Check{Predicate::LessOrEqual, value, constant(INT32_MAX - distance)}
                       : Check{Predicate::GreaterOrEqual, value, constant(INT32_MIN - distance)});
    };
    if (std::abs(step) != 1 || counted_.includes_limit) require_room(last_, step + counted_.lead);
    const Range start = range_of(counted_.start());
    if (start.high + counted_.lead > INT32_MAX || start.low + counted_.lead < INT32_MIN) require_room(first_, step);
  }

  Node* constant(int64_t value) { return editor_.graph.constant(Kind::Long, value); }

  void require(Check check) {
    if (editor_.decide(check) == true) return;
    Node* guard = editor_.append(editor_.new_test(Opcode::Guard, Kind::None, check));
    guard->trap = Trap::Hoisted;
    guard->snapshot = entry_;
  }

  Editor editor_;
  const CountedLoop& counted_;
  const Loop& loop_;
  Snapshot* entry_ = nullptr;
  Node* first_ = nullptr;
  Node* last_ = nullptr;
};

}  // namespace

void remove_range_checks(const Compilation& compilation) {
  for (const Loop* loop : compilation.graph.loops) {
    if (const std::optional<CountedLoop> counted = CountedLoop::of(*loop)) Predication(compilation, *counted).run();
  }
}

}  // namespace dewar::compiler
