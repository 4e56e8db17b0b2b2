// Escape analysis. An object that is only read, written and locked where it is known by name needs no allocation: its
// parts become values, and snapshots describe it. Paths that were never taken are guards by now, so an object that
// escapes only there is made there, by deoptimisation.
//
// An object stored in another escapes until that one is gone, so each round goes one level further in.
#include <algorithm>

#include "compiler/ir/editor.h"
#include "compiler/passes/passes.h"

namespace dewar::compiler {
namespace {

constexpr int kMostRounds = 4;
constexpr int64_t kMostElements = 16;
constexpr size_t kMostParts = 24;
constexpr size_t kMostPartsInAll = 400;

using Part = VirtualObject::Part;

struct Candidate {
  Node* allocation;
  VirtualObject object;
  bool escapes = false;
  bool changes_later = false;  // Outside the block that makes it.
  List<Part> loads;
  size_t first_part = 0;  // In a State.
  Node* stand_in = nullptr;
  const Node* last_described_for = nullptr;
};

// The parts of all candidates at one place; null for those not allocated there.
using State = std::span<Node*>;

bool is_monitor(const Node& node) { return node.is(Opcode::MonitorEnter) || node.is(Opcode::MonitorExit); }

bool clashes(const Part& first, const Part& second) {
  const auto end = [](const Part& part) { return part.offset + (1U << size_shift(part.type)); };
  return first.offset < end(second) && second.offset < end(first) &&
         (first.offset != second.offset || first.type != second.type);
}

class Round {
 public:
  explicit Round(const Compilation& compilation)
      : graph_(compilation.graph),
        editor_(graph_, compilation.program),
        by_node_(make_array<Candidate*>(graph_.node_count())) {}

  bool run() {
    find_candidates();
    if (candidates_.empty()) return false;
    find_escapes();
    if (!choose()) return false;
    states_ = make_array<State>(graph_.blocks.size());
    for (Block* block : graph_.blocks) rewrite(block);
    for (const auto& [phi, part] : loop_phis_) {
      for (size_t index = 0; index < phi->inputs.size(); ++index) {
        phi->inputs[index] = states_[phi->block->predecessors[index]->id][part];
      }
    }
    for (const Candidate* candidate : candidates_) candidate->allocation->replacement = candidate->stand_in;
    graph_.apply_replacements();
    return true;
  }

 private:
  Candidate* candidate_of(const Node* node) const { return node->id < by_node_.size() ? by_node_[node->id] : nullptr; }

  static std::optional<VirtualObject> describe(const Node& node) {
    if (node.is(Opcode::New))
      return node.klass->shape == Shape::Instance ? std::optional(VirtualObject{node.klass}) : std::nullopt;
    if (node.is(Opcode::Box)) {
      const Field& value = *node.klass->find_field("value");
      return VirtualObject{
          node.klass, 0, {{value.offset, value.type}, {VirtualObject::kBoxCache, BasicType::Reference}}};
    }
    if (!node.is(Opcode::NewArray) || !node.inputs[0]->is(Opcode::Constant) ||
        !node.inputs[1]->is(Opcode::RecordConstant)) {
      return std::nullopt;
    }
    const int64_t length = node.inputs[0]->value;
    if (length < 0 || length > kMostElements) return std::nullopt;
    return VirtualObject{node.inputs[1]->klass, static_cast<uint32_t>(length)};
  }

  void find_candidates() {
    for (const Block* block : graph_.blocks) {
      const auto enters_cycle_aside = [&](const Block* from) {
        return from->id >= block->id && !block->dominates(from);
      };
      if (std::ranges::any_of(block->predecessors, enters_cycle_aside)) return candidates_.clear();
      for (Node* node : block->nodes) {
        if (const auto object = describe(*node))
          candidates_.push_back(by_node_[node->id] = make<Candidate>(node, *object));
      }
    }
  }

  // Whether the object can do without an address for this use.
  static bool note_use(Candidate& candidate, const Node& user, size_t position) {
    if (candidate.allocation->is(Opcode::Box)) return false;
    VirtualObject& object = candidate.object;
    Part part{VirtualObject::kLockCount, BasicType::Int};
    if (!is_monitor(user)) {
      if ((!user.is(Opcode::Load) && !user.is(Opcode::Store)) || position != user.base_position() ||
          user.index() != nullptr) {
        return false;
      }
      const Class& klass = *object.klass;
      const size_t start = klass.is_array() ? Array::kDataOffset : sizeof(Object);
      const size_t end = klass.is_array() ? start + (object.length << klass.element_shift) : klass.instance_size;
      const auto offset = static_cast<size_t>(user.value);
      if (offset < start || offset > end - (size_t{1} << size_shift(user.access))) return false;
      part = {static_cast<uint32_t>(offset), user.access};
    }
    List<Part>& parts = user.is(Opcode::Load) ? candidate.loads : object.parts;
    if (std::ranges::none_of(
            parts, [&](const Part& other) { return other.offset == part.offset && other.type == part.type; })) {
      parts.push_back(part);
    }
    candidate.changes_later |= !user.is(Opcode::Load) && user.block != candidate.allocation->block;
    return parts.size() <= kMostParts;
  }

  void find_escapes() {
    for (const Block* block : graph_.blocks) {
      for (const List<Node*>* list : {&block->phis, &block->nodes}) {
        for (const Node* user : *list) {
          for (size_t position = 0; position < user->inputs.size(); ++position) {
            Candidate* candidate = candidate_of(user->inputs[position]);
            if (candidate != nullptr && !candidate->escapes)
              candidate->escapes = !note_use(*candidate, *user, position);
          }
        }
      }
    }
  }

  bool choose() {
    std::erase_if(candidates_, [&](Candidate* candidate) {
      const List<Part>& parts = candidate->object.parts;
      const auto is_punned = [&](const Part& part) {
        return part.offset >= sizeof(Object) &&
               std::ranges::any_of(parts, [&](const Part& other) { return clashes(part, other); });
      };
      if (candidate->escapes || part_count_ + parts.size() > kMostPartsInAll || std::ranges::any_of(parts, is_punned) ||
          std::ranges::any_of(candidate->loads, is_punned)) {
        by_node_[candidate->allocation->id] = nullptr;
        return true;
      }
      candidate->first_part = std::exchange(part_count_, part_count_ + parts.size());
      candidate->stand_in = graph_.new_node(Opcode::Virtual, Kind::Reference);
      candidate->stand_in->virtual_object = &candidate->object;
      candidate->stand_in->value = ++graph_.virtual_object_count;
      return false;
    });
    return !candidates_.empty();
  }

  static State parts_in(State state, const Candidate& candidate) {
    return state.subspan(candidate.first_part, candidate.object.parts.size());
  }

  State enter(Block* block) {
    if (block->id == 0) return make_array<Node*>(part_count_);
    const auto forward =
        std::ranges::find_if(block->predecessors, [&](const Block* from) { return from->id < block->id; });
    const State state = copy_of(states_[(*forward)->id]);
    if (block->predecessors.size() == 1) return state;
    List<Node*> inputs(block->predecessors.size());
    for (const Candidate* candidate : candidates_) {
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

  static Node** find_part(State state, const Candidate& candidate, int64_t offset) {
    const List<Part>& parts = candidate.object.parts;
    const auto found = std::ranges::find(parts, offset, &Part::offset);
    return found != parts.end() ? &parts_in(state, candidate)[found - parts.begin()] : nullptr;
  }

  void rewrite(Block* block) {
    const State state = states_[block->id] = enter(editor_.block = block);
    for (Node* node : std::exchange(block->nodes, {})) {
      const bool has_subject = node->is(Opcode::Load) || node->is(Opcode::Store) || is_monitor(*node);
      if (const Candidate* made = candidate_of(node)) {
        for (size_t index = 0; Node * &value : parts_in(state, *made)) {
          value =
              node->is(Opcode::Box) ? node->inputs[index] : graph_.constant(kind_of(made->object.parts[index].type), 0);
          ++index;
        }
      } else if (const Candidate* used =
                     has_subject ? candidate_of(is_monitor(*node) ? node->inputs[0] : node->base()) : nullptr) {
        access(state, *used, node);
      } else {
        describe_objects(state, editor_.append(node));
      }
    }
  }

  void access(State state, const Candidate& candidate, Node* node) {
    Node** part = find_part(state, candidate, is_monitor(*node) ? VirtualObject::kLockCount : node->value);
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
        Candidate* candidate = candidate_of(value);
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
  std::span<Candidate*> by_node_;
  List<Candidate*> candidates_;
  size_t part_count_ = 0;
  std::span<State> states_;  // At the end of each block.
  List<std::pair<Node*, size_t>> loop_phis_;
  List<Node*> added_;
};

}  // namespace

void remove_allocations(const Compilation& compilation) {
  for (int round = 0; round < kMostRounds && Round(compilation).run(); ++round) {
    remove_redundant_phis(compilation);
    number_values(compilation);
    remove_redundant_phis(compilation);
    remove_dead_values(compilation);
  }
}

}  // namespace dewar::compiler
