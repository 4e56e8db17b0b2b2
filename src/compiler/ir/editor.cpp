// Making nodes, and folding loads and conversions.
#include "compiler/ir/editor.h"

#include <bit>

#include "model/known.h"

namespace dewar::compiler {
namespace {

constexpr size_t kMirrorOffset = offsetof(Class, mirror) + offsetof(Root, object);

// Moves a constant index into the offset.
void simplify_address(Node* node) {
  const Node* index = node->index();
  if (index == nullptr || !index->is(Opcode::Constant) || index->value < 0 || index->value >= (1 << 26)) return;
  node->value += index->value << node->scale;
  node->scale = 0;
  node->inputs = node->inputs.first(node->inputs.size() - 1);
}

int32_t narrowed(BasicType type, int64_t value) {
  if (type == BasicType::Char) return static_cast<uint16_t>(value);
  return type == BasicType::Short ? static_cast<int16_t>(value) : static_cast<int8_t>(value);
}

}  // namespace

Node* Editor::add(Node* node) {
  Node* simplest = simplify(node);
  return simplest == node ? append(node) : simplest;
}

Node* Editor::simplify(Node* node) {
  if (node->accesses_memory()) simplify_address(node);
  if (node->does(kCommutes) && node->inputs[0]->is_constant()) std::swap(node->inputs[0], node->inputs[1]);
  if (node->op >= Opcode::Add && node->op <= Opcode::Negate) return node->is_floating() ? node : simplify_integer(node);
  switch (node->op) {
    case Opcode::Convert:
    case Opcode::Narrow:
    case Opcode::Reinterpret: return simplify_conversion(node);
    case Opcode::Boolean:
    case Opcode::Select: return simplify_test(node);
    case Opcode::Load: return simplify_load(node);
    case Opcode::Store: {
      // The store narrows its value anyway.
      const Node* value = node->inputs[0];
      if (value->is(Opcode::Narrow) && size_shift(value->access) >= size_shift(node->access)) {
        node->inputs[0] = value->inputs[0];
      }
      return node;
    }
    case Opcode::ClassOf: {
      const Type& type = node->inputs[0]->type;
      return type.is_exact ? graph.record(type.klass) : node;
    }
    default: return node;
  }
}

Node* Editor::simplify_conversion(Node* node) {
  Node* input = node->inputs[0];
  const bool is_constant = input->is(Opcode::Constant);
  if (node->is(Opcode::Reinterpret)) {
    if (is_constant) return graph.constant(node->kind, input->value);
    return input->is(Opcode::Reinterpret) ? input->inputs[0] : node;
  }
  if (node->is(Opcode::Narrow)) {
    if (is_constant) return graph.integer(narrowed(node->access, input->value));
    const Range range = range_of(input);
    const bool fits =
        narrowed(node->access, range.low) == range.low && narrowed(node->access, range.high) == range.high;
    return fits ? input : node;
  }
  if (input->is_floating()) return node;
  if (is_constant) {
    if (node->kind == Kind::Double) return graph.constant(node->kind, std::bit_cast<int64_t>(double(input->value)));
    if (node->kind == Kind::Float) return graph.constant(node->kind, std::bit_cast<int32_t>(float(input->value)));
    return graph.constant(node->kind, input->value);
  }
  const bool undoes_widening =
      node->kind == Kind::Int && input->is(Opcode::Convert) && input->inputs[0]->kind == Kind::Int;
  return undoes_widening ? input->inputs[0] : node;
}

Node* Editor::simplify_load(Node* node) {
  Node* base = node->base();
  if (node->index() != nullptr || node->has(kUnaliased)) return node;
  if (base->is(Opcode::Box) && node->field != nullptr && node->field->holder == base->klass) return base->inputs[0];
  if (node->has(kArrayLength)) {
    if (base->is(Opcode::NewArray)) return base->inputs[0];
    const bool is_known = base->is(Opcode::ObjectConstant) && base->handle->klass->is_array();
    const std::optional<int32_t> length = is_known ? program.length_of(base->handle) : std::nullopt;
    return length ? graph.integer(*length) : node;
  }
  if (node->field == nullptr && node->has(kImmutable)) {
    if (base->is(Opcode::RecordConstant) && node->value == kMirrorOffset)
      return graph.object(program.mirror(base->klass));
    if (base->kind != Kind::Reference || node->value != offset_of(KnownField::Class_record)) return node;
    if (base->is(Opcode::Load) && base->base()->kind == Kind::Int && base->value == kMirrorOffset) return base->base();
    Class* klass = base->is(Opcode::ObjectConstant) ? program.class_of_mirror(base->handle) : nullptr;
    return klass != nullptr ? graph.record(klass) : node;
  }
  if (!base->is(Opcode::ObjectConstant)) return node;
  const auto known_value = node->field != nullptr ? program.constant_field(base->handle, *node->field)
                                                  : program.constant_element(base->handle, node->value, node->access);
  return known_value ? constant(node->kind, *known_value) : node;
}

Node* Editor::simplify_test(Node* node) {
  Check check = Check::of(*node);
  const std::optional<bool> outcome = decide(check);
  if (outcome) return node->is(Opcode::Boolean) ? graph.integer(*outcome ? 1 : 0) : node->inputs[*outcome ? 2 : 3];
  // A Select compares integers only.
  if (node->is(Opcode::Boolean) || (is_comparison(check.predicate) && !check.left->is_floating()))
    check.store_in(*node);
  return node;
}

Node* Editor::binary_with(Opcode op, Node* left, int64_t right) {
  const bool is_shift = op >= Opcode::ShiftLeft && op <= Opcode::RotateLeft;
  return binary(op, left, graph.constant(is_shift ? Kind::Int : left->kind, right));
}

Node* Editor::narrow(BasicType type, Node* input) {
  Node* node = graph.new_node(Opcode::Narrow, Kind::Int, {input});
  node->access = type;
  return add(node);
}

Node* Editor::new_test(Opcode op, Kind kind, const Check& check) {
  Node* node = graph.new_node(op, kind, {check.left, check.right});
  check.store_in(*node);
  return node;
}

Node* Editor::select(const Check& check, Node* if_true, Node* if_false) {
  Node* node = graph.new_node(Opcode::Select, if_true->kind, {check.left, check.right, if_true, if_false});
  check.store_in(*node);
  return add(node);
}

Node* Editor::new_access(Opcode op, BasicType type, std::initializer_list<Node*> inputs, int64_t offset) {
  Node* node = graph.new_node(op, op == Opcode::Store ? Kind::None : kind_of(type), inputs);
  node->access = type;
  node->value = offset;
  return node;
}

Node* Editor::load_fixed(BasicType type, Node* base, size_t offset, uint16_t flags) {
  Node* node = new_access(Opcode::Load, type, {base}, static_cast<int64_t>(offset));
  node->flags = kImmutable | flags;
  return add(node);
}

Node* Editor::array_length(Node* array) {
  return load_fixed(BasicType::Int, array, Array::kLengthOffset, kArrayLength | kNonNegative);
}

Node* Editor::class_of_mirror(Node* mirror) {
  return load_fixed(BasicType::Int, mirror, offset_of(KnownField::Class_record));
}

Node* Editor::mirror_of(Node* klass) {
  Node* node = graph.new_node(Opcode::Load, Kind::Reference, {klass});
  node->access = BasicType::Long;
  node->value = kMirrorOffset;
  node->flags = kImmutable;
  node->type = Type::exactly(known(KnownClass::Class));
  return add(node);
}

Node* Editor::constant(Kind kind, const KnownValue& value) {
  return kind == Kind::Reference ? graph.object(value.object) : graph.constant(kind, value.bits);
}

}  // namespace dewar::compiler
