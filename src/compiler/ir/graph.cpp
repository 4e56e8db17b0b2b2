// Making and editing nodes and blocks.
#include "compiler/ir/graph.h"

#include <algorithm>

#include "compiler/program.h"

namespace dewar::compiler {

Block* Loop::preheader() const {
  const auto entries = std::ranges::count_if(header->predecessors, [&](Block* from) { return !contains(from); });
  return entries == 1 && !contains(header->predecessors[0]) ? header->predecessors[0] : nullptr;
}

void Block::set_dominator(Block* parent) {
  dominator = parent;
  if (parent == nullptr) {
    depth = 0;
    far_dominator = this;
    return;
  }
  depth = parent->depth + 1;
  // Two skips of equal length join into one, as in a skew-binary number.
  Block* far = parent->far_dominator;
  far_dominator = parent->depth - far->depth == far->depth - far->far_dominator->depth ? far->far_dominator : parent;
}

bool Block::dominates(const Block* other) const {
  while (other->depth > depth) other = other->far_dominator->depth >= depth ? other->far_dominator : other->dominator;
  return other == this;
}

Block* common_dominator(Block* first, Block* second) {
  while (!first->dominates(second)) {
    first = first->far_dominator->dominates(second) ? first->dominator : first->far_dominator;
  }
  return first;
}

size_t Block::position_of(const Block* predecessor) const {
  return std::ranges::find(predecessors, predecessor) - predecessors.begin();
}

void Block::add_successor(Block* successor) {
  successors.push_back(successor);
  successor->predecessors.push_back(this);
}

void Block::remove_predecessor(const Block* predecessor) {
  const auto position = static_cast<ptrdiff_t>(position_of(predecessor));
  predecessors.erase(predecessors.begin() + position);
  for (Node* phi : phis) {
    std::shift_left(phi->inputs.begin() + position, phi->inputs.end(), 1);
    phi->inputs = phi->inputs.first(predecessors.size());
  }
}

void Block::insert_before_terminator(Node* node) {
  node->block = this;
  nodes.insert(nodes.end() - 1, node);
}

Node* Graph::new_node(Opcode op, Kind kind, std::span<Node* const> inputs) {
  Node* node = make<Node>(op, kind);
  node->id = node_count_++;
  node->inputs = copy_of(inputs);
  return node;
}

Node* Graph::clone(const Node& original) {
  Node* node = make<Node>(original);
  node->id = node_count_++;
  node->inputs = copy_of(original.inputs);
  return node;
}

Node* Graph::new_phi(Block* block, Kind kind, std::span<Node* const> inputs) {
  Node* phi = new_node(Opcode::Phi, kind, inputs);
  phi->block = block;
  block->phis.push_back(phi);
  return phi;
}

Block* Graph::new_block(float frequency) {
  auto* block = make<Block>(static_cast<uint32_t>(blocks.size()));
  block->frequency = frequency;
  block->nodes.reserve(4);
  blocks.push_back(block);
  return block;
}

void Graph::end_with_jump(Block* from, Block* to) {
  from->nodes.push_back(new_node(Opcode::Jump, Kind::None));
  from->terminator()->block = from;
  from->add_successor(to);
}

Block* Graph::split(Block* block, size_t position) {
  Block* rest = new_block(block->frequency);
  rest->is_cold = block->is_cold;
  rest->nodes.assign(block->nodes.begin() + static_cast<ptrdiff_t>(position), block->nodes.end());
  block->nodes.resize(position);
  for (Node* node : rest->nodes) node->block = rest;
  rest->successors = std::exchange(block->successors, {});
  for (Block* successor : rest->successors) successor->predecessors[successor->position_of(block)] = rest;
  return rest;
}

void Graph::keep_only_successor(Block* block, size_t position) {
  Block* kept = block->successors[position];
  for (Block* successor : block->successors) successor->remove_predecessor(block);
  block->successors.clear();
  block->nodes.pop_back();
  end_with_jump(block, kept);
}

Node* Graph::constant(Kind kind, int64_t bits) {
  if (kind == Kind::Int || kind == Kind::Float) bits = static_cast<int32_t>(bits);
  Node*& node = constants_[std::string_view("IAJFD").find(static_cast<char>(kind))][bits];
  if (node == nullptr) {
    node = new_node(Opcode::Constant, kind);
    node->value = bits;
  }
  return node;
}

Node* Graph::record(Class* klass) {
  Node*& node = subjects_[klass];
  if (node == nullptr) {
    node = new_node(Opcode::RecordConstant, Kind::Int);
    node->klass = klass;
  }
  return node;
}

Node* Graph::object(Handle* handle) {
  if (handle == nullptr) return null();
  Node*& node = subjects_[handle];
  if (node == nullptr) {
    node = new_node(Opcode::ObjectConstant, Kind::Reference);
    node->handle = handle;
    node->type = Type::exactly(handle->klass);
  }
  return node;
}

void Graph::apply_replacements() {
  const uint32_t mark = new_mark();
  for (Block* block : blocks) {
    for (List<Node*>* list : {&block->phis, &block->nodes}) {
      std::erase_if(*list, [](const Node* node) { return node->replacement != nullptr; });
      for (Node* node : *list) node->for_each_new_use(mark, [](Node*& used) { used = resolve(used); });
    }
  }
}

}  // namespace dewar::compiler
