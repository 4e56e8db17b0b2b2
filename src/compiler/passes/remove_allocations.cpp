// An object that does not escape needs no allocation: its parts become values, and snapshots describe it.
//
// An object stored in another escapes until that one is gone, so each round goes one level further in.
#include <algorithm>

#include "compiler/ir/editor.h"
#include "compiler/passes/escapes.h"
#include "compiler/passes/passes.h"

namespace dewar::compiler {
namespace {

constexpr int kMostRounds = 4;
constexpr size_t kMostPartsInAll = 400;

using Part = VirtualObject::Part;
// The parts of all removed objects at one place.
using State = std::span<Node*>;

struct Removal : Candidate {
  size_t first_part;  // In a State.
  Node* stand_in;
  const Node* last_described_for = nullptr;
};

class Round {
 public:
  explicit Round(const Compilation& compilation)
      : graph_(compilation.graph),
        editor_(graph_, compilation.program),
        by_node_(make_array<Removal*>(graph_.node_count())) {}

  bool run(const Escapes& escapes) {
    for (const Candidate* candidate : escapes.candidates) {
      if (candidate->escapes.empty() && part_count_ + candidate->object.parts.size() <= kMostPartsInAll)
        choose(*candidate);
    }
    if (removals_.empty()) return false;
    states_ = make_array<State>(graph_.blocks.size());
    for (Block* block : graph_.blocks) rewrite(block);
    for (const auto& [phi, part] : loop_phis_) {
      for (size_t index = 0; index < phi->inputs.size(); ++index) {
        phi->inputs[index] = states_[phi->block->predecessors[index]->id][part];
      }
    }
    for (const Removal* candidate : removals_) candidate->allocation->replacement = candidate->stand_in;
    graph_.apply_replacements();
    return true;
  }

 private:
  Removal* removal_of(const Node* node) const { return node->id < by_node_.size() ? by_node_[node->id] : nullptr; }

  void choose(const Candidate& candidate) {
    auto* removal = make<Removal>(candidate, part_count_, graph_.new_node(Opcode::Virtual, Kind::Reference));
    part_count_ += candidate.object.parts.size();
    removal->stand_in->virtual_object = &removal->object;
    removal->stand_in->value = ++graph_.virtual_object_count;
    removals_.push_back(by_node_[candidate.allocation->id] = removal);
  }

  static State parts_in(State state, const Removal& candidate) {
    return state.subspan(candidate.first_part, candidate.object.parts.size());
  }

  State enter(Block* block) {
    if (block->id == 0) return make_array<Node*>(part_count_);
    const auto forward =
        std::ranges::find_if(block->predecessors, [&](const Block* from) { return from->id < block->id; });
    const State state = copy_of(states_[(*forward)->id]);
    if (block->predecessors.size() == 1) return state;
    List<Node*> inputs(block->predecessors.size());
    for (const Removal* candidate : removals_) {
      if (candidate->allocation->block == block || !candidate->allocation->block->dominates(block)) continue;
      if (!candidate->changes_later) continue;
      for (Node*& value : parts_in(state, *candidate)) {
        const size_t part = &value - state.data();
        std::ranges::transform(block->predecessors, inputs.begin(), [&](const Block* from) {
          return from->id < block->id ? states_[from->id][part] : nullptr;
        });
        if (std::ranges::count(inputs, value) == std::ssize(inputs)) continue;
        value = graph_.new_phi(block, value->kind, inputs);
        if (block->is_loop_header()) loop_phis_.emplace_back(value, part);
      }
    }
    return state;
  }

  static Node** find_part(State state, const Removal& candidate, int64_t offset) {
    const List<Part>& parts = candidate.object.parts;
    const auto found = std::ranges::find(parts, offset, &Part::offset);
    return found != parts.end() ? &parts_in(state, candidate)[found - parts.begin()] : nullptr;
  }

  void rewrite(Block* block) {
    const State state = states_[block->id] = enter(editor_.block = block);
    for (Node* node : std::exchange(block->nodes, {})) {
      const bool has_subject = node->is(Opcode::Load) || node->is(Opcode::Store) || is_monitor(*node);
      if (const Removal* made = removal_of(node)) {
        for (size_t index = 0; Node * &value : parts_in(state, *made)) {
          value =
              node->is(Opcode::Box) ? node->inputs[index] : graph_.constant(kind_of(made->object.parts[index].type), 0);
          ++index;
        }
      } else if (const Removal* used =
                     has_subject ? removal_of(is_monitor(*node) ? node->inputs[0] : node->base()) : nullptr) {
        access(state, *used, node);
      } else {
        describe_objects(state, editor_.append(node));
      }
    }
  }

  void access(State state, const Removal& candidate, Node* node) {
    Node** part = find_part(state, candidate, is_monitor(*node) ? kLockCountPart : node->value);
    if (node->is(Opcode::Load)) {
      node->replacement = part != nullptr ? *part : graph_.constant(node->kind, 0);
    } else if (node->is(Opcode::Store)) {
      const BasicType type = node->access == BasicType::Boolean ? BasicType::Byte : node->access;
      *part = size_shift(type) < 2 ? editor_.narrow(type, resolve(node->inputs[0])) : node->inputs[0];
    } else {
      Check is_locked{Predicate::Greater, *part, graph_.integer(0)};
      if (node->is(Opcode::MonitorExit) && editor_.decide(is_locked) != true) {
        Node* guard = editor_.append(editor_.new_test(Opcode::Guard, Kind::None, is_locked));
        guard->trap = Trap::Monitor;
        guard->snapshot = node->snapshot;
        describe_objects(state, guard);
      }
      *part = editor_.binary_with(Opcode::Add, *part, node->is(Opcode::MonitorEnter) ? 1 : -1);
    }
  }

  // The frames are shared among nodes, but the objects' state is each node's own.
  void describe_objects(State state, Node* node) {
    Snapshot* innermost = node->snapshot;
    if (innermost == nullptr) return;
    added_.clear();
    for (const Snapshot* frame = innermost; frame != nullptr; frame = frame->caller) {
      for (const Node* value : frame->values) {
        Removal* candidate = removal_of(value);
        if (candidate == nullptr || std::exchange(candidate->last_described_for, node) == node) continue;
        added_.push_back(candidate->stand_in);
        std::ranges::copy(parts_in(state, *candidate), std::back_inserter(added_));
      }
    }
    if (added_.empty()) return;
    const bool has_objects = innermost->method == nullptr;
    if (has_objects) std::ranges::copy(innermost->values, std::back_inserter(added_));
    node->snapshot = make<Snapshot>(Snapshot{.caller = has_objects ? innermost->caller : innermost,
                                             .has_handlers = innermost->has_handlers,
                                             .values = copy_of(added_)});
  }

  Graph& graph_;
  Editor editor_;
  std::span<Removal*> by_node_;
  List<Removal*> removals_;
  size_t part_count_ = 0;
  std::span<State> states_;  // At the end of each block.
  List<std::pair<Node*, size_t>> loop_phis_;
  List<Node*> added_;
};

}  // namespace

void remove_allocations(const Compilation& compilation) {
  for (int round = 0; round < kMostRounds; ++round) {
    Escapes escapes(compilation.graph);
    if (sink_allocations(compilation, escapes)) escapes = Escapes(compilation.graph);
    if (!Round(compilation).run(escapes)) break;
    remove_redundant_phis(compilation);
    number_values(compilation);
    remove_redundant_phis(compilation);
    remove_dead_values(compilation);
  }
}

}  // namespace dewar::compiler
