// System.arraycopy. Where the kind of array is known, its checks are guards, which may fold or move, and the copy
// itself touches only that alias class. Whatever would throw is left to the interpreter.
#include "compiler/builder/builder.h"

namespace dewar::compiler {

std::optional<Node*> build_array_copy(Builder& builder, Method& /*method*/, Arguments arguments) {
  const auto [from, from_index, to, to_index, count] =
      std::tuple(arguments[0], arguments[1], arguments[2], arguments[3], arguments[4]);
  Node* zero = builder.graph.integer(0);
  Class* klass = builder.type_of(to).klass;
  if (klass == nullptr || klass->shape != Shape::PrimitiveArray) klass = builder.type_of(from).klass;
  // The guards are larger than the general call.
  if (builder.graph.effort != Effort::Full || klass == nullptr || klass->shape != Shape::PrimitiveArray) {
    Node* is_done = builder.call_leaf(Routine::TryCopyArray, Kind::Int, {from, from_index, to, to_index, count});
    builder.guard({Predicate::NotEqual, is_done, zero}, Trap::Intrinsic);
    return nullptr;
  }
  const auto widen = [&](Node* value) { return builder.unary(Opcode::Convert, Kind::Long, value); };
  Node* signs = zero;
  for (Node* number : {from_index, to_index, count}) {
    if (range_of(number).low < 0) signs = builder.binary(Opcode::Or, signs, number);
  }
  builder.guard({Predicate::GreaterOrEqual, signs, zero}, Trap::Intrinsic);
  for (const auto& [array, index] : {std::pair(from, from_index), std::pair(to, to_index)}) {
    builder.guard(builder.is_instance(array, klass), Trap::Intrinsic);
    // Two ints that are not negative have an unsigned sum.
    builder.guard({Predicate::BelowOrEqual, builder.binary(Opcode::Add, index, count), builder.array_length(array)},
                  Trap::Intrinsic);
  }
  const auto bytes = [&](Node* elements) {
    return builder.binary_with(Opcode::ShiftLeft, widen(elements), klass->element_shift);
  };
  Node* call = builder.graph.new_node(Opcode::CopyElements, Kind::None,
                                      {to, bytes(to_index), from, bytes(from_index), bytes(count)});
  call->alias = alias_of_elements(klass->element_type);
  builder.append(call);
  return nullptr;
}

}  // namespace dewar::compiler
