// Reuses a value, a load or the outcome of a check that a dominating node has already found.
//
// Memory is in SSA form only in passing: each alias class has a version, which a store or a merge renews, and a load's
// key includes the version that it saw.
#include <algorithm>
#include <array>
#include <bit>

#include "compiler/ir/editor.h"
#include "compiler/passes/loops.h"
#include "compiler/passes/passes.h"

namespace dewar::compiler {
namespace {

using Versions = std::array<uint32_t, kAliasClasses>;

struct Key {
  std::array<Node*, 4> inputs{};
  int64_t value = 0;
  uint32_t version = 0;
  Opcode op = Opcode::Guard;
  Kind kind = Kind::None;
  uint8_t variant = 0;
  uint8_t scale = 0;

  bool operator==(const Key&) const = default;
  [[nodiscard]] size_t hash() const {
    uint64_t mixed =
        static_cast<uint64_t>(value) + (uint64_t{version} << 24) + (static_cast<uint64_t>(op) << 16) + variant;
    for (const Node* input : inputs) mixed = (mixed * 0x9e37'79b9'7f4a'7c15) + (input != nullptr ? input->id : 0);
    return (mixed * 0x9e37'79b9'7f4a'7c15) >> 32;
  }
};

class Numbering {
 public:
  explicit Numbering(const Compilation& compilation)
      : graph_(compilation.graph),
        editor_(graph_, compilation.program),
        buckets_(make_array<Entry*>(std::bit_ceil(graph_.node_count()))),
        versions_out_(make_array<const Versions*>(graph_.blocks.size())),
        loop_writes_(aliases_written_in_loops(graph_)) {}

  void run() {
    for (Block* block : graph_.blocks) {
      if (enter(block)) visit(block);
    }
    if (changed_flow_) graph_.analyze_control_flow();
    graph_.apply_replacements();
  }

 private:
  struct Entry {
    Key key;
    Node* result;
    Block* block;
    Entry* next;
  };
  // Entries from finished branches pile up in a bucket, ahead of those that still dominate.
  static constexpr int kMostProbes = 12;

  Node* find(const Key& key) const {
    const Entry* entry = buckets_[key.hash() & (buckets_.size() - 1)];
    for (int probes = 0; entry != nullptr && probes < kMostProbes; entry = entry->next, ++probes) {
      if (entry->key == key && entry->block->dominates(editor_.block)) return entry->result;
    }
    return nullptr;
  }

  void remember(const Key& key, Node* result) {
    Entry*& head = buckets_[key.hash() & (buckets_.size() - 1)];
    head = make<Entry>(key, result, editor_.block, head);
  }

  // `a > b` is kept as `b < a`, and a negation as the opposite outcome.
  static Key key_of(Check check, bool& is_negated) {
    const Predicate base = positive(check.predicate);
    if (!check.left->is_floating() && (base == Predicate::Greater || base == Predicate::Above)) {
      check = {mirror(check.predicate), check.right, check.left};
    }
    is_negated = is_negative(check.predicate);
    return {.inputs = {check.left, check.right},
            .value = check.flags & kExactClass,
            .variant = static_cast<uint8_t>(positive(check.predicate))};
  }

  void learn(const Check& check) {
    if (check.predicate == Predicate::Calm) return;
    bool is_negated = false;
    const Key key = key_of(check, is_negated);
    remember(key, graph_.integer(is_negated ? 0 : 1));
    if (check.predicate == Predicate::Instance) {
      learn({Predicate::NotEqual, check.left, graph_.null()});
      learn({Predicate::Castable, check.left, check.right, check.flags});
    } else if (check.predicate == Predicate::Below && range_of(check.right).low >= 0) {
      learn({Predicate::Less, check.left, check.right});
      learn({Predicate::GreaterOrEqual, check.left, graph_.integer(0)});
    }
  }

  std::optional<bool> recall(const Check& check) const {
    bool is_negated = false;
    const Node* outcome = find(key_of(check, is_negated));
    if (outcome == nullptr) return std::nullopt;
    return (outcome->value != 0) != is_negated;
  }

  std::optional<bool> decide(Check& check) {
    Type left = check.left->type;
    if (!is_comparison(check.predicate) && check.left->kind == Kind::Reference && !left.is_non_null) {
      left.is_non_null = recall({Predicate::NotEqual, check.left, graph_.null()}) == true;
    }
    if (const auto outcome = editor_.decide(check, left, check.right->type)) return outcome;
    if (const auto outcome = recall(check)) return outcome;
    if (check.predicate == Predicate::Below && check.left->kind == Kind::Int &&
        recall({Predicate::Less, check.left, check.right}) == true &&
        (range_of(check.left).low >= 0 || recall({Predicate::GreaterOrEqual, check.left, graph_.integer(0)}) == true)) {
      return true;
    }
    return std::nullopt;
  }

  void renew(uint32_t aliases) {
    ++last_version_;
    for (; aliases != 0; aliases &= aliases - 1) versions_[std::countr_zero(aliases)] = last_version_;
  }

  // False if no path leads to the block any more.
  bool enter(Block* block) {
    editor_.block = block;
    bool is_reached = block->id == 0;
    uint32_t changed = 0;
    for (const Block* from : block->predecessors) {
      if (from->id >= block->id) {
        const bool closes_loop = block->is_loop_header() && block->loop->contains(from);
        changed |= closes_loop ? loop_writes_[block->id] : UINT32_MAX;
        is_irreducible_ |= !closes_loop;
      } else if (const Versions* incoming = versions_out_[from->id]) {
        if (!std::exchange(is_reached, true)) versions_ = *incoming;
        for (size_t alias = 0; alias < kAliasClasses; ++alias) {
          changed |= static_cast<uint32_t>(versions_[alias] != (*incoming)[alias]) << alias;
        }
      }
    }
    if (!is_reached && !is_irreducible_) return false;
    renew(is_reached ? changed : UINT32_MAX);
    if (block->predecessors.size() == 1 && block->predecessors[0]->terminator()->is(Opcode::Branch)) {
      const Block* from = block->predecessors[0];
      const Check check = Check::of(*from->terminator());
      learn(from->successors[0] == block ? check : !check);
    }
    return true;
  }

  void visit(Block* block) {
    if (block->predecessors.size() == 1) {
      for (Node* phi : block->phis) phi->replacement = phi->inputs[0];
    }
    nodes_.assign(block->nodes.begin(), block->nodes.end());
    block->nodes.clear();
    for (Node* node : nodes_) {
      for (Node*& input : node->inputs) input = resolve(input);
      if (node->is(Opcode::Guard) || node->is(Opcode::Branch)) {
        visit_check(node);
      } else if (Node* equal = number(node); equal != node) {
        node->replacement = equal;
      } else {
        editor_.append(node);
      }
    }
    versions_out_[block->id] = make<Versions>(versions_);
  }

  void visit_check(Node* node) {
    Check check = Check::of(*node);
    const std::optional<bool> outcome = decide(check);
    if (outcome == true && node->is(Opcode::Guard)) return;
    check.store_in(*editor_.append(node));
    if (node->is(Opcode::Guard)) {
      learn(check);
    } else if (outcome) {
      graph_.keep_only_successor(editor_.block, *outcome ? 0 : 1);
      changed_flow_ = true;
    }
  }

  Key key_of(const Node& node) const {
    Key key{.value = node.value,
            .op = node.op,
            .kind = node.kind,
            .variant = static_cast<uint8_t>(node.access),
            .scale = node.scale};
    if (node.does(kTests)) {
      key.variant = static_cast<uint8_t>(node.predicate);
      key.value = node.flags & kExactClass;
    }
    if (node.accesses_memory()) {
      key.inputs = {node.base(), node.index()};
      key.version = node.has(kImmutable) ? 0 : versions_[node.alias];
    } else {
      std::ranges::copy(node.inputs, key.inputs.begin());
    }
    return key;
  }

  Node* number(Node* node) {
    if (Node* simpler = editor_.simplify(node); simpler != node) return simpler;
    renew(aliases_written_by(*node));
    if (node->is(Opcode::Store) && !node->has(kOrdered)) remember_store(*node);
    if (node->does(kFixed | kNeeded | kEnds)) return node;
    const Key key = key_of(*node);
    if (Node* equal = find(key)) return equal;
    remember(key, node);
    return node;
  }

  void remember_store(const Node& store) {
    Node* value = store.inputs[0];
    // A narrow store keeps only part of its value.
    const Range range = range_of(value);
    if (size_shift(store.access) < 2 && (range.low < 0 || range.high > INT8_MAX)) return;
    Key key = key_of(store);
    key.op = Opcode::Load;
    key.kind = value->kind;
    remember(key, value);
  }

  Graph& graph_;
  Editor editor_;
  std::span<Entry*> buckets_;
  std::span<const Versions*> versions_out_;
  std::span<const uint32_t> loop_writes_;
  Versions versions_{};
  uint32_t last_version_ = 0;
  List<Node*> nodes_;
  bool changed_flow_ = false;
  bool is_irreducible_ = false;
};

}  // namespace

void number_values(const Compilation& compilation) { Numbering(compilation).run(); }

}  // namespace dewar::compiler
