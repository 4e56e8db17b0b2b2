// Appends nodes to a block, in their simplest form. The builder and the passes make nodes through it, so each folding
// rule is written once.
#pragma once

#include <optional>

#include "compiler/ir/graph.h"
#include "compiler/program.h"

namespace dewar::compiler {

// The operands of a Boolean, Select, Guard or Branch.
struct Check {
  Predicate predicate;
  Node* left;
  Node* right;
  uint16_t flags = 0;

  static Check of(const Node& node) { return {node.predicate, node.inputs[0], node.inputs[1], node.flags}; }
  Check operator!() const { return {negate(predicate), left, right, flags}; }
  void store_in(Node& node) const {
    node.predicate = predicate;
    node.inputs[0] = left;
    node.inputs[1] = right;
    node.flags = flags;
  }
};

// Bounds that hold wherever the Int is used.
struct Range {
  int64_t low = INT32_MIN;
  int64_t high = INT32_MAX;
};
Range range_of(const Node* node);

// What holds for both, and what holds if both do.
Type either(Type first, Type second);
Type both(Type first, Type second);

class Editor {
 public:
  Editor(Graph& edited, Program& running) : graph(edited), program(running) {}

  // Appends the node; or returns, having appended whatever that needs, another node with its value.
  Node* add(Node* node);
  // The same, but leaves appending the node itself to the caller.
  Node* simplify(Node* node);
  Node* append(Node* node) const {
    node->block = block;
    block->nodes.push_back(node);
    return node;
  }

  Node* unary(Opcode op, Kind kind, Node* input) { return add(graph.new_node(op, kind, {input})); }
  Node* binary(Opcode op, Node* left, Node* right) { return add(graph.new_node(op, left->kind, {left, right})); }
  Node* binary_with(Opcode op, Node* left, int64_t right);
  Node* narrow(BasicType type, Node* input);
  Node* new_test(Opcode op, Kind kind, const Check& check);
  Node* boolean(const Check& check) { return add(new_test(Opcode::Boolean, Kind::Int, check)); }
  Node* select(const Check& check, Node* if_true, Node* if_false);
  // Memory that never changes, such as a record's.
  Node* load_fixed(BasicType type, Node* base, size_t offset, uint16_t flags = 0);
  Node* new_access(Opcode op, BasicType type, std::initializer_list<Node*> inputs, int64_t offset);
  Node* array_length(Node* array);
  Node* class_of(Node* object) { return unary(Opcode::ClassOf, Kind::Int, object); }
  Node* class_of_mirror(Node* mirror);
  Node* mirror_of(Node* klass);
  Node* constant(Kind kind, const KnownValue& value);

  // The outcome, if it is the same whenever the check runs; else it may simplify the check. `left` and `right` are
  // what is known of the operands.
  std::optional<bool> decide(Check& check, Type left, Type right);
  std::optional<bool> decide(Check& check) { return decide(check, check.left->type, check.right->type); }

  Graph& graph;
  Program& program;
  Block* block = nullptr;

 private:
  Node* simplify_integer(Node* node);
  Node* simplify_with_constant(Node* node, int64_t right);
  Node* divide_by_constant(Node* dividend, int64_t divisor);
  Node* simplify_conversion(Node* node);
  Node* simplify_load(Node* node);
  Node* simplify_test(Node* node);
  std::optional<bool> decide_comparison(Check& check, Type left, Type right);
  std::optional<bool> decide_type_test(Check& check, Type object);
  std::optional<bool> decide_store(Check& check, Type value, Type array);
};

// While one exists, the editor appends to the block just before its terminator.
class BeforeTerminator {
 public:
  BeforeTerminator(Editor& editor, Block* block) : terminator_(block->terminator()) {
    editor.block = block;
    block->nodes.pop_back();
  }
  ~BeforeTerminator() { terminator_->block->nodes.push_back(terminator_); }
  BeforeTerminator(const BeforeTerminator&) = delete;
  BeforeTerminator& operator=(const BeforeTerminator&) = delete;

 private:
  Node* terminator_;
};

}  // namespace dewar::compiler
