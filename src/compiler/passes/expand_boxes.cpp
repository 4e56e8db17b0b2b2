// Until now each Integer.valueOf() and Long.valueOf() was one node, which an unboxing could see through. Those that are
// still wanted become a look in the library's cache, and an allocation.
#include <algorithm>

#include "compiler/ir/editor.h"
#include "compiler/passes/passes.h"

namespace dewar::compiler {
namespace {

void expand(Editor& editor, Block* block, size_t position) {
  Graph& graph = editor.graph;
  Node* box = block->nodes[position];
  Node* number = box->inputs[0];
  Node* cache = box->inputs[1];
  Block* rest = graph.split(block, position);
  editor.block = block;
  Node* index = editor.binary_with(Opcode::Subtract, number, kLeastSharedBox);
  Node* length = editor.array_length(cache);
  if (number->kind == Kind::Long) length = editor.unary(Opcode::Convert, Kind::Long, length);
  editor.append(editor.new_test(Opcode::Branch, Kind::None, {Predicate::Below, index, length}));
  const auto add_way = [&](FunctionRef<Node*()> build) {
    block->add_successor(editor.block = graph.new_block(block->frequency / 2));
    Node* result = build();
    graph.end_with_jump(editor.block, rest);
    return result;
  };
  Node* shared = add_way([&] {
    Node* load = editor.new_access(Opcode::Load, BasicType::Reference, {cache, index}, Array::kDataOffset);
    load->scale = size_shift(BasicType::Reference);
    load->flags = kUnaliased;
    return editor.append(load);
  });
  Node* fresh = add_way([&] {
    Node* object = editor.append(graph.new_node(Opcode::New, Kind::Reference));
    object->klass = box->klass;
    object->snapshot = box->snapshot;
    const Field& value = *box->klass->find_field("value");
    editor.append(editor.new_access(Opcode::Store, value.type, {number, object}, value.offset))->flags = kImmutable;
    return object;
  });
  box->replacement = graph.new_phi(rest, Kind::Reference, std::array{shared, fresh});
  box->replacement->type = box->type;
}

}  // namespace

void expand_boxes(const Compilation& compilation) {
  Graph& graph = compilation.graph;
  Editor editor(graph, compilation.program);
  const size_t block_count = graph.blocks.size();
  for (size_t id = 0; id < block_count; ++id) {
    Block* block = graph.blocks[id];
    for (size_t position = block->nodes.size(); position-- > 0;) {
      if (block->nodes[position]->is(Opcode::Box)) expand(editor, block, position);
    }
  }
  if (graph.blocks.size() == block_count) return;
  graph.analyze_control_flow();
  graph.apply_replacements();
}

}  // namespace dewar::compiler
