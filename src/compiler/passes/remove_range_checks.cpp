// In `for (i = start; i < limit; i++)`, replaces the bounds checks of `a[i + c]` by checks of the ends before the loop.
#include <algorithm>

#include "compiler/history.h"
#include "compiler/ir/editor.h"
#include "compiler/passes/loops.h"
#include "compiler/passes/passes.h"

namespace dewar::compiler {
namespace {

// In every block that `body` dominates, start <= phi < limit.
struct Counter {
  Node* phi;
  Node* limit;
  const Block* body;
};

// The step is 1, so it cannot overflow: each step is taken after the test.
std::optional<Counter> find_counter(const Loop& loop) {
  const Node* branch = loop.header->terminator();
  if (!branch->is(Opcode::Branch) || !is_comparison(branch->predicate) || branch->inputs[0]->kind != Kind::Int) {
    return std::nullopt;
  }
  const bool stays_if_true = loop.contains(loop.header->successors[0]);
  if (stays_if_true && loop.contains(loop.header->successors[1])) return std::nullopt;
  Check stays = stays_if_true ? Check::of(*branch) : !Check::of(*branch);
  if (stays.predicate == Predicate::Greater) stays = {Predicate::Less, stays.right, stays.left};
  Node* phi = stays.left;
  if (stays.predicate != Predicate::Less || !phi->is(Opcode::Phi) || phi->block != loop.header) return std::nullopt;
  const bool counts_up = std::ranges::all_of(phi->inputs.subspan(1), [&](const Node* next) {
    return next->is(Opcode::Add) && next->inputs[0] == phi && next->inputs[1]->is_number(1);
  });
  if (!counts_up) return std::nullopt;
  return Counter{phi, stays.right, loop.header->successors[stays_if_true ? 0 : 1]};
}

class Predication {
 public:
  Predication(const Compilation& compilation, const Loop& loop, const Counter& counter)
      : editor_(compilation.graph, compilation.program), loop_(loop), counter_(counter), entry_(entry_snapshot(loop)) {}

  void run() {
    Block* preheader = editor_.block = loop_.preheader();
    Node* jump = preheader->terminator();
    preheader->nodes.pop_back();
    const List<Block*> backbone = backbone_of(loop_);
    for (uint32_t id = loop_.header->id; id <= loop_.last->id; ++id) {
      Block* block = editor_.graph.blocks[id];
      if (!counter_.body->dominates(block)) continue;
      const bool may_guard = entry_ != nullptr && std::ranges::find(backbone, block) != backbone.end();
      std::erase_if(block->nodes, [&](const Node* node) { return node->is(Opcode::Guard) && cover(*node, may_guard); });
    }
    preheader->nodes.push_back(jump);
  }

 private:
  // Whether the guard is now known to pass.
  bool cover(const Node& guard, bool may_guard) {
    Node* index = guard.inputs[0];
    Node* length = guard.inputs[1];
    if (guard.predicate != Predicate::Below || index->kind != Kind::Int) return false;
    Node* start = counter_.phi->inputs[0];
    if (index == counter_.phi && length == counter_.limit && range_of(start).low >= 0) return true;
    if (!may_guard || loop_.defines(length) || loop_.defines(counter_.limit) || range_of(length).low < 0) return false;
    Node* offset = editor_.graph.integer(0);
    if (index->is(Opcode::Add) && (index->inputs[0] == counter_.phi || index->inputs[1] == counter_.phi)) {
      offset = index->inputs[index->inputs[0] == counter_.phi ? 1 : 0];
    } else if (index != counter_.phi) {
      return false;
    }
    if (loop_.defines(offset)) return false;
    // In 64 bits, where the sums cannot wrap.
    const auto widen = [&](Node* value) { return editor_.unary(Opcode::Convert, Kind::Long, value); };
    const auto shifted = [&](Node* value) { return editor_.binary(Opcode::Add, widen(value), widen(offset)); };
    require({Predicate::GreaterOrEqual, shifted(start), editor_.graph.constant(Kind::Long, 0)});
    require({Predicate::LessOrEqual, shifted(counter_.limit), widen(length)});
    return true;
  }

  void require(Check check) {
    if (editor_.decide(check) == true) return;
    Node* guard = editor_.append(editor_.new_test(Opcode::Guard, Kind::None, check));
    guard->trap = Trap::Hoisted;
    guard->snapshot = entry_;
  }

  Editor editor_;
  const Loop& loop_;
  Counter counter_;
  Snapshot* entry_;
};

}  // namespace

void remove_range_checks(const Compilation& compilation) {
  for (const Loop* loop : compilation.graph.loops) {
    if (loop->preheader() == nullptr) continue;
    if (const std::optional<Counter> counter = find_counter(*loop)) Predication(compilation, *loop, *counter).run();
  }
}

}  // namespace dewar::compiler
