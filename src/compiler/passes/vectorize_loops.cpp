// Gives a fast lane of vector operations to each loop that steps through primitive arrays one element at a time. Sums
// and bitwise folds of integers may be carried round it; those of floats may not, as their order shows.
#include <algorithm>

#include "compiler/backend/machine.h"
#include "compiler/passes/fast_lane.h"
#include "compiler/passes/passes.h"

namespace dewar::compiler {
namespace {

constexpr size_t kMostNodes = 60;
constexpr float kLeastRounds = 2;
// Long vectors leave more turns over for the old body.
constexpr float kLeastLongRounds = 4;

class Vectorizer {
 public:
  Vectorizer(Editor& editor, FastLane& lane)
      : editor_(editor),
        graph_(editor.graph),
        lane_(lane),
        counted_(lane.counted),
        old_phis_(counted_.loop.header->phis) {}

  bool run() {
    if (counted_.step != 1 || lane_.body.size() > kMostNodes || !find_work() || !find_conflicts()) return false;
    if (lane_.turns_per_entry() < kLeastRounds * static_cast<float>(lanes_)) return false;
    if (!editor_.program.has(CpuFeature::Vectors)) return false;
    const int long_lanes = lanes_ * kLongVectorBytes / kVectorBytes;
    if (lane_.turns_per_entry() >= kLeastLongRounds * static_cast<float>(long_lanes) &&
        editor_.program.has(CpuFeature::LongVectors)) {
      lanes_ = long_lanes;
    }
    build();
    return true;
  }

 private:
  [[nodiscard]] bool is_in_body(const Node* node) const { return std::ranges::count(lane_.body, node) != 0; }
  [[nodiscard]] size_t uses_of(const Node* value) const {
    size_t uses = 0;
    for (const List<Node*>* list : {&old_phis_, &std::as_const(lane_.body)}) {
      for (const Node* user : *list) uses += std::ranges::count(user->inputs, value);
    }
    return uses;
  }

  // The inputs that are vectors.
  static std::span<Node*> operands_of(const Node& node) {
    if (node.accesses_memory()) return node.inputs.first(node.base_position());
    return node.op >= Opcode::ShiftLeft && node.op <= Opcode::RotateLeft ? node.inputs.first(1) : node.inputs;
  }

  // Whether each lane can have its own of this node, and of all that it is made from.
  bool widen(Node* node) {
    if (node->kind == Kind::Reference) return false;
    if (is_wide(node->kind)) lanes_ = kVectorBytes / 8;
    if (!counted_.loop.defines(node) || std::ranges::count(widened_, node) != 0) return true;
    if (node->accesses_memory()) {
      if (node->op > Opcode::Store || (node->flags & ~kImmutable) != 0 || node->snapshot != nullptr ||
          node->index() == nullptr || node->scale != size_shift(node->access) || counted_.loop.defines(node->base()) ||
          counted_.slope_of(node->index()) != 1) {
        return false;
      }
    } else if (!has_vector_form(*node)) {
      return false;
    }
    widened_.push_back(node);
    return std::ranges::all_of(operands_of(*node), [&](Node* input) { return widen(input); });
  }

  bool find_work() {
    for (Node* phi : old_phis_) {
      if (phi == counted_.counter) continue;
      Node* next = phi->inputs[1];
      const bool folds =
          next->is(Opcode::Add) || next->is(Opcode::And) || next->is(Opcode::Or) || next->is(Opcode::Xor);
      if (!folds || phi->is_floating() || !is_in_body(next) || std::ranges::count(next->inputs, phi) != 1 ||
          uses_of(phi) != 1 || uses_of(next) != 1) {
        return false;
      }
      widened_.push_back(phi);
      if (!widen(next)) return false;
    }
    return std::ranges::all_of(lane_.body, [&](Node* node) { return !node->does(kNeeded) || widen(node); }) &&
           !widened_.empty();
  }

  // Accesses of one element in one turn keep their order. Others need different arrays, but for reading ahead.
  bool find_conflicts() {
    const auto offset_from = [](const Node* index, const Node* origin) -> std::optional<int64_t> {
      if (index == origin) return 0;
      const bool is_sum =
          index->is(Opcode::Add) && index->inputs[0] == origin && index->inputs[1]->is(Opcode::Constant);
      return is_sum ? std::optional(index->inputs[1]->value) : std::nullopt;
    };
    List<Node*> earlier;
    for (Node* second : lane_.body) {
      if (!second->accesses_memory() || std::ranges::count(widened_, second) == 0) continue;
      for (const Node* first : earlier) {
        if (first->alias != second->alias || (first->is(Opcode::Load) && second->is(Opcode::Load))) continue;
        const std::optional<int64_t> ahead = offset_from(first->index(), second->index());
        if (first->scale == second->scale && ahead && *ahead >= 0 && *ahead < INT16_MAX) continue;
        if (first->base() == second->base()) return false;
        const std::pair bases(first->base(), second->base());
        if (std::ranges::count(must_differ_, bases) == 0) must_differ_.push_back(bases);
      }
      earlier.push_back(second);
    }
    return true;
  }

  Node* append(Opcode op, Kind kind, std::span<Node* const> inputs) {
    Node* node = editor_.append(graph_.new_node(op, kind, inputs));
    node->lanes = lanes_;
    return node;
  }
  Node* append(Opcode op, Node* left, Node* right) { return append(op, left->kind, std::array{left, right}); }

  Node* broadcast(Node* scalar) {
    Node*& vector = vectors_[scalar];
    if (vector != nullptr) return vector;
    vector = graph_.new_node(Opcode::Broadcast, scalar->kind, {scalar});
    vector->lanes = lanes_;
    if (before_lane_ == editor_.block) return editor_.append(vector);
    before_lane_->insert_before_terminator(vector);
    return vector;
  }

  // For the first lane.
  Node* index_for(Node* value) {
    if (value == counted_.counter) return counter_;
    if (!is_in_body(value)) return value;
    Node*& index = indexes_[value];
    if (index == nullptr) index = editor_.binary(value->op, index_for(value->inputs[0]), index_for(value->inputs[1]));
    return index;
  }

  Node* build_node(const Node& scalar) {
    List<Node*> inputs(scalar.inputs.begin(), scalar.inputs.end());
    // What has no vector yet is invariant.
    for (Node*& input : std::span(inputs).first(operands_of(scalar).size())) input = broadcast(input);
    if (scalar.accesses_memory()) inputs.back() = index_for(inputs.back());
    const auto with = [&](Opcode op, int64_t bits) {
      return append(op, inputs[0], broadcast(graph_.constant(scalar.inputs[0]->kind, bits)));
    };
    const int64_t sign = is_wide(scalar.kind) ? INT64_MIN : INT32_MIN;
    const int spare_bits = scalar.access != BasicType::Void ? 32 - (8 << size_shift(scalar.access)) : 0;
    if (scalar.is(Opcode::Absolute)) return with(Opcode::And, ~sign);
    if (scalar.is(Opcode::Negate)) {
      return scalar.is_floating() ? with(Opcode::Xor, sign)
                                  : append(Opcode::Subtract, broadcast(graph_.constant(scalar.kind, 0)), inputs[0]);
    }
    if (scalar.is(Opcode::Narrow)) {
      Node* count = graph_.integer(spare_bits);
      return append(scalar.access == BasicType::Char ? Opcode::ShiftRightUnsigned : Opcode::ShiftRight,
                    append(Opcode::ShiftLeft, inputs[0], count), count);
    }
    if (scalar.is(Opcode::Store) && spare_bits > 0) {
      inputs[0] = append(Opcode::Pack, Kind::Int, std::array{with(Opcode::And, UINT32_MAX >> spare_bits)});
      inputs[0]->access = scalar.access;
    }
    Node* node = append(scalar.op, scalar.kind, inputs);
    node->access = scalar.access;
    node->scale = scalar.scale;
    node->alias = scalar.alias;
    node->value = scalar.value;
    return node;
  }

  Node* fold_lanes(Opcode op, Node* vector) {
    const int lane_bytes = is_wide(vector->kind) ? 8 : 4;
    for (int bytes = lanes_ * lane_bytes / 2; bytes >= lane_bytes; bytes /= 2) {
      Node* upper = append(Opcode::UpperLanes, vector->kind, std::array{vector});
      upper->value = bytes;
      vector = append(op, vector, upper);
    }
    return editor_.append(graph_.new_node(Opcode::FirstLane, vector->kind, {vector}));
  }

  void build() {
    lane_.open(lanes_, must_differ_);
    before_lane_ = editor_.block;
    List<Node*> values = old_phis_;
    for (Node*& value : values) {
      if (value != counted_.counter)
        value = broadcast(graph_.constant(value->kind, value->inputs[1]->is(Opcode::And) ? -1 : 0));
    }
    lane_.begin(values);
    for (size_t index = 0; index < values.size(); ++index) {
      (old_phis_[index] == counted_.counter ? counter_ : vectors_[old_phis_[index]]) = lane_.phis[index];
    }
    for (Node* node : lane_.body) {
      if (std::ranges::count(widened_, node) != 0) vectors_[node] = build_node(*node);
    }
    std::ranges::transform(old_phis_, values.begin(), [&](const Node* phi) {
      return phi == counted_.counter ? editor_.binary_with(Opcode::Add, counter_, lanes_) : vectors_[phi->inputs[1]];
    });
    lane_.end(values);
    for (size_t index = 0; index < values.size(); ++index) {
      Node* phi = old_phis_[index];
      const Opcode op = phi->inputs[1]->op;
      if (phi != counted_.counter) values[index] = editor_.binary(op, phi, fold_lanes(op, values[index]));
    }
    editor_.append(graph_.new_node(Opcode::EndVectors, Kind::None));
    lane_.close(values);
  }

  Editor& editor_;
  Graph& graph_;
  FastLane& lane_;
  const CountedLoop& counted_;
  const List<Node*> old_phis_;
  uint8_t lanes_ = kVectorBytes / 4;
  List<Node*> widened_;
  List<std::pair<Node*, Node*>> must_differ_;
  Block* before_lane_ = nullptr;
  Node* counter_ = nullptr;
  Map<Node*, Node*> vectors_;
  Map<Node*, Node*> indexes_;
};

}  // namespace

void vectorize_loops(const Compilation& compilation) {
  Graph& graph = compilation.graph;
  Editor editor(graph, compilation.program);
  const auto vectorize = [&](const Loop* loop) {
    std::optional<FastLane> lane = FastLane::of(editor, *loop);
    return lane && Vectorizer(editor, *lane).run();
  };
  if (std::ranges::count_if(graph.loops, vectorize) != 0) graph.analyze_control_flow();
}

}  // namespace dewar::compiler
