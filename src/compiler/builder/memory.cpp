// Fields, arrays and allocation.
#include "compiler/builder/builder.h"
#include "interpreter/units.h"
#include "runtime/classes/loaders.h"

namespace dewar::compiler {
namespace {

// In the order of each group in ops.def.
constexpr BasicType kElementTypes[] = {BasicType::Int,       BasicType::Long, BasicType::Float, BasicType::Double,
                                       BasicType::Reference, BasicType::Byte, BasicType::Char,  BasicType::Short};

constexpr uint8_t kFirstFieldAlias = 8;

uint8_t alias_of(const Field& field) {
  const uint32_t mixed = (field.holder->name_length * 7) + (field.holder->fields.size() * 3) + field.index();
  return static_cast<uint8_t>(kFirstFieldAlias + (mixed % (kAliasClasses - kFirstFieldAlias)));
}

}  // namespace

// One for each width, as some intrinsics view a byte array as chars; references and floats have their own.
uint8_t alias_of_elements(BasicType type) {
  return static_cast<uint8_t>(size_shift(type) <= 1 ? 0 : static_cast<int>(type) - static_cast<int>(BasicType::Char));
}

Node* Builder::load_element(BasicType type, Node* array, Node* index) {
  Node* load = new_access(Opcode::Load, type, {array, index}, Array::kDataOffset);
  load->scale = size_shift(type);
  load->alias = alias_of_elements(type);
  const Class* klass = type_of(array).klass;
  if (klass != nullptr && klass->shape == Shape::ReferenceArray) load->type = Type::of(klass->component);
  return add(load);
}

void Builder::store_element(BasicType type, Node* array, Node* index, Node* value) {
  Node* store = new_access(Opcode::Store, type, {value, array, index}, Array::kDataOffset);
  store->scale = size_shift(type);
  store->alias = alias_of_elements(type);
  add(store);
}

Node* Builder::build_array_access(const Instruction& instruction) {
  const Op op = instruction.op();
  Node* array = input(0);
  require_non_null(array);
  Node* length = array_length(array);
  if (op == Op::ArrayLength) return length;
  Node* index = input(1);
  require({Predicate::Below, index, length}, Trap::Bounds, Routine::RaiseOutOfBounds, {index, length});
  const BasicType type = kElementTypes[(static_cast<size_t>(op) - static_cast<size_t>(Op::LoadInt)) % 8];
  if (op < Op::StoreInt) return load_element(type, array, index);

  Node* value = input(2);
  if (op == Op::StoreReference)
    require({Predicate::Storable, value, array}, Trap::ArrayStore, Routine::RaiseArrayStore, {value});
  if (const Range range = range_of(value); op == Op::StoreByte && (range.low < 0 || range.high > 1)) {
    Check holds_bytes = !is_instance(array, primitive_array_class(BasicType::Boolean));
    const std::optional<bool> outcome = decide(holds_bytes, type_of(array), {});
    Node* keeps_all = outcome ? graph.integer(*outcome ? 1 : 0) : boolean(holds_bytes);
    value = binary(Opcode::And, value, binary_with(Opcode::Or, unary(Opcode::Negate, Kind::Int, keeps_all), 1));
  }
  store_element(type, array, index, value);
  return nullptr;
}

Node* Builder::build_field_access(const Instruction& instruction, Field& field) {
  Node* base = nullptr;
  if (field.is(kStatic)) {
    require_initialized(field.holder);
    base = graph.object(program.mirror(field.holder));
  } else {
    base = input(0);
    require_non_null(base);
  }
  const bool is_load = instruction.result_kind() != Kind::None;
  Node* node =
      is_load ? new_access(Opcode::Load, field.type, {base}, field.offset)
              : new_access(Opcode::Store, field.type, {input(instruction.inputs().size() - 1), base}, field.offset);
  node->field = &field;
  node->alias = alias_of(field);
  if (field.is(kVolatile)) node->flags |= is_load ? kOrdered : kOrdered | kFullFence;
  if (field.holder == known(KnownClass::String) && field.is(kFinal) && !field.is(kStatic)) node->flags |= kImmutable;
  // The collector writes these fields at any safepoint.
  if (is_load && field.holder == known(KnownClass::Reference) && !field.is(kStatic)) node->flags |= kUnaliased;
  Node* result = add(node);
  if (is_load && result == node) node->type = program.declared_type(field.holder, field.descriptor());
  return result;
}

Node* Builder::allocate(Opcode op, std::initializer_list<Node*> inputs, Type type) {
  Node* node = append(graph.new_node(op, Kind::Reference, inputs));
  node->klass = type.klass;
  node->type = type;
  node->snapshot = before();
  has_allocated_ = true;
  return node;
}

Node* Builder::new_instance(Class* klass) { return allocate(Opcode::New, {}, Type::exactly(klass)); }

Node* Builder::new_array(Node* array_class, int element_shift, Node* length) {
  Node* node =
      allocate(Opcode::NewArray, {length, array_class},
               array_class->is(Opcode::RecordConstant) ? Type::exactly(array_class->klass) : Type{.is_non_null = true});
  node->scale = element_shift;
  return node;
}

Node* Builder::build_multi_array(const Instruction& instruction, Class* array_class) {
  const auto count = static_cast<int32_t>(instruction.inputs().size());
  Node* lengths = new_array(graph.record(primitive_array_class(BasicType::Int)), 2, graph.integer(count));
  for (int32_t index = 0; index < count; ++index) {
    store_element(BasicType::Int, lengths, graph.integer(index), input(index));
  }
  Node* array = call_routine(Routine::NewMultiArray, Kind::Reference, {graph.record(array_class), lengths});
  array->type = Type::exactly(array_class);
  return array;
}

}  // namespace dewar::compiler
