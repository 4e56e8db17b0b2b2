// Makes escape analysis partial. Where an object escapes only on some ways, and is not wanted again once they rejoin
// the others, each such way starts by making a copy and uses that. The original then escapes nowhere.
#include <algorithm>

#include "compiler/ir/editor.h"
#include "compiler/passes/escapes.h"
#include "compiler/passes/loops.h"
#include "compiler/passes/passes.h"

namespace dewar::compiler {
namespace {

constexpr size_t kMostCopies = 3;
constexpr int kMostSearches = 12;
constexpr float kLargestShare = 0.8F;

class Sinking {
 public:
  Sinking(const Compilation& compilation, const Candidate& candidate)
      : graph_(compilation.graph),
        editor_(graph_, compilation.program),
        candidate_(candidate),
        object_(candidate.allocation) {}

  bool run() {
    List<Block*> ways;
    for (Block* escape : candidate_.escapes) {
      if (std::ranges::any_of(ways, [&](const Block* way) { return way->dominates(escape); })) continue;
      Block* way = escape;
      while (way != object_->block && !can_start_with_copy(way)) way = way->dominator;
      if (way == object_->block) return false;
      std::erase_if(ways, [&](const Block* inner) { return way->dominates(inner); });
      ways.push_back(way);
    }
    float frequency = 0;
    for (const Block* way : ways) frequency += way->frequency;
    if (ways.size() > kMostCopies || frequency > kLargestShare * object_->block->frequency) return false;
    for (Block* way : ways) copy_in(way);
    return true;
  }

 private:
  // A phi uses its input at the end of the predecessor.
  template <typename Visit>
  static void for_each_phi_input(const Block* block, const Visit& visit) {
    for (const Block* next : block->successors) {
      for (const Node* phi : next->phis) visit(phi->inputs[next->position_of(block)]);
    }
  }

  [[nodiscard]] bool is_used_in(const Block* block) const {
    bool is_used = false;
    const auto look = [&](const Node* value) { is_used |= value == object_; };
    for (Node* node : block->nodes) node->for_each_use(look);
    for_each_phi_input(block, look);
    return is_used;
  }

  // Whether all that may use this object after the block starts is dominated by the block.
  bool can_start_with_copy(Block* way) {
    if (!way->nodes[0]->is(Opcode::Checkpoint) || way->frequency > kLargestShare * object_->block->frequency)
      return false;
    if (++searches_ > kMostSearches) return false;
    List<bool> is_reached(graph_.blocks.size());
    List<const Block*> work(way->successors.begin(), way->successors.end());
    while (!work.empty()) {
      const Block* block = work.back();
      work.pop_back();
      if (is_reached[block->id] || block == object_->block || !object_->block->dominates(block)) continue;
      if (block == way || (!way->dominates(block) && is_used_in(block))) return false;
      is_reached[block->id] = true;
      work.insert(work.end(), block->successors.begin(), block->successors.end());
    }
    return true;
  }

  void copy_in(Block* way) {
    Node* copy = graph_.clone(*object_);
    const auto rename = [&](Node* value) { return value == object_ ? copy : value; };
    copy->snapshot = way->nodes[0]->snapshot;
    for (const Block* block : graph_.blocks) {
      if (!way->dominates(block)) continue;
      for (Node* node : std::span(block->nodes).subspan(block == way ? 1 : 0)) substitute_uses(*node, rename);
      for_each_phi_input(block, [&](Node*& value) { value = rename(value); });
    }
    const List<Node*> rest(way->nodes.begin() + 1, way->nodes.end());
    way->nodes.resize(1);
    editor_.block = way;
    editor_.append(copy);
    for (const Node* writer : candidate_.writers) {
      Node* load = editor_.append(editor_.new_access(Opcode::Load, writer->access, {object_}, writer->value));
      load->flags = kUnaliased;
      Node* store = editor_.append(graph_.clone(*writer));
      store->inputs[0] = load;
      store->inputs[1] = copy;
      store->snapshot = nullptr;
      store->flags &= ~kFullFence;
    }
    way->nodes.insert(way->nodes.end(), rest.begin(), rest.end());
  }

  Graph& graph_;
  Editor editor_;
  const Candidate& candidate_;
  Node* object_;
  int searches_ = 0;
};

}  // namespace

bool sink_allocations(const Compilation& compilation, const Escapes& escapes) {
  return std::ranges::count_if(escapes.candidates, [&](const Candidate* candidate) {
           const bool is_locked =
               std::ranges::any_of(candidate->writers, [](const Node* node) { return is_monitor(*node); });
           return !candidate->escapes.empty() && !is_locked && Sinking(compilation, *candidate).run();
         }) != 0;
}

}  // namespace dewar::compiler
