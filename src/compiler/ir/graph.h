// The control-flow graph. No edge is critical: each successor of a block with several has no other predecessor.
#pragma once

#include <initializer_list>
#include <string>

#include "compiler/effort.h"
#include "compiler/ir/node.h"

namespace dewar::compiler {

// A natural loop. Its blocks are adjacent in Graph::blocks, header first.
struct Loop {
  Block* header;
  Loop* parent = nullptr;
  Block* last = nullptr;
  uint32_t depth = 0;

  [[nodiscard]] inline bool contains(const Block* block) const;
  [[nodiscard]] bool defines(const Node* node) const { return node->block != nullptr && contains(node->block); }
  // The only block that enters the loop, which is the header's first predecessor; or null.
  [[nodiscard]] Block* preheader() const;
};

struct Block {
  uint32_t id = 0;  // After analyze_control_flow(), its position in Graph::blocks.
  bool is_cold = false;
  // How often it runs, where 1 is about once for each call of the method. Measured at full effort; else a guess.
  float frequency = 1;
  List<Node*> phis;
  List<Node*> nodes;
  List<Block*> predecessors;
  List<Block*> successors;

  Block* dominator = nullptr;
  Block* far_dominator = nullptr;  // Skips up the tree, so that dominates() takes logarithmic time.
  uint32_t depth = 0;
  Loop* loop = nullptr;  // The innermost.

  [[nodiscard]] Node* terminator() const { return nodes.back(); }
  [[nodiscard]] bool is_loop_header() const { return loop != nullptr && loop->header == this; }
  [[nodiscard]] bool dominates(const Block* other) const;
  [[nodiscard]] size_t position_of(const Block* predecessor) const;
  // What an instruction costs here.
  [[nodiscard]] float weight() const { return is_cold ? frequency / 128 : frequency; }

  void set_dominator(Block* parent);
  void add_successor(Block* successor);
  void remove_predecessor(const Block* predecessor);  // With its phis' inputs.
  void insert_before_terminator(Node* node);
};

inline bool Loop::contains(const Block* block) const { return block->id >= header->id && block->id <= last->id; }

Block* common_dominator(Block* first, Block* second);

class Graph {
 public:
  explicit Graph(Effort chosen) : effort(chosen) {}

  Node* new_node(Opcode op, Kind kind, std::span<Node* const> inputs);
  Node* new_node(Opcode op, Kind kind, std::initializer_list<Node*> inputs = {}) {
    return new_node(op, kind, std::span(inputs.begin(), inputs.size()));
  }
  Node* clone(const Node& original);
  Node* new_phi(Block* block, Kind kind, std::span<Node* const> inputs);
  Block* new_block(float frequency = 1);
  void end_with_jump(Block* from, Block* to);
  // Moves the nodes from that position on, and the successors, to a new block. The old one is left open.
  Block* split(Block* block, size_t position);
  // Makes the block jump to one of its successors, and leave the others.
  void keep_only_successor(Block* block, size_t position);

  // Equal constants are the same node. An Int's or Float's `value` is sign-extended.
  Node* constant(Kind kind, int64_t bits);
  Node* integer(int32_t number) { return constant(Kind::Int, number); }
  Node* null() { return constant(Kind::Reference, 0); }
  Node* record(Class* klass);
  Node* object(Handle* handle);

  [[nodiscard]] uint32_t node_count() const { return node_count_; }
  uint32_t new_mark() { return ++last_mark_; }

  // Drops the nodes that have a replacement, and makes their users name that.
  void apply_replacements();
  // Drops unreachable blocks, finds dominators, loops and cold blocks, and puts `blocks` in an order in which only the
  // edges that close a cycle lead backwards.
  void analyze_control_flow();

  Effort effort;
  uint32_t virtual_object_count = 0;
  List<Block*> blocks;  // The entry is first.
  List<Loop*> loops;    // Inner before outer.

 private:
  uint32_t node_count_ = 0;
  uint32_t last_mark_ = 0;
  Map<int64_t, Node*> constants_[5];
  Map<void*, Node*> subjects_;
};

std::string print(const Graph& graph);
// What is wrong with a graph whose control flow is analysed; empty if nothing is.
std::string validate(const Graph& graph);

}  // namespace dewar::compiler
