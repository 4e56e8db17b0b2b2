// The algebra of ints and longs.
#include <algorithm>
#include <bit>

#include "compiler/ir/editor.h"

namespace dewar::compiler {
namespace {

int width_of(const Node* node) { return node->kind == Kind::Int ? 32 : 64; }

// An Int's operands are sign-extended, and the caller drops the upper half of its result. The divisor is not 0.
int64_t evaluate(Opcode op, int width, int64_t left, int64_t right) {
  const auto a = static_cast<uint64_t>(left);
  const auto b = static_cast<uint64_t>(right);
  const int count = static_cast<int>(b & (width - 1));
  const auto wrap = [](uint64_t bits) { return static_cast<int64_t>(bits); };
  switch (op) {
    case Opcode::Add: return wrap(a + b);
    case Opcode::Subtract: return wrap(a - b);
    case Opcode::Multiply: return wrap(a * b);
    case Opcode::MultiplyHigh: return static_cast<int64_t>((__int128{left} * right) >> 64);
    case Opcode::Divide: return right == -1 ? wrap(0 - a) : left / right;
    case Opcode::Remainder: return right == -1 ? 0 : left % right;
    case Opcode::And: return wrap(a & b);
    case Opcode::Or: return wrap(a | b);
    case Opcode::Xor: return wrap(a ^ b);
    case Opcode::ShiftLeft: return wrap(a << count);
    case Opcode::ShiftRight: return left >> count;
    case Opcode::ShiftRightUnsigned: return wrap((width == 32 ? static_cast<uint32_t>(a) : a) >> count);
    default: return wrap(width == 32 ? std::rotl(static_cast<uint32_t>(a), count) : std::rotl(a, count));
  }
}

// (x << n) | (x >>> -n), for a constant n.
bool is_rotation(const Node* left, const Node* right) {
  return left->is(Opcode::ShiftLeft) && right->is(Opcode::ShiftRightUnsigned) && left->inputs[0] == right->inputs[0] &&
         left->inputs[1]->is(Opcode::Constant) && right->inputs[1]->is(Opcode::Constant) &&
         left->inputs[1]->value + right->inputs[1]->value == width_of(left);
}

Range range_of_type(BasicType type) {
  switch (type) {
    case BasicType::Boolean:
    case BasicType::Byte: return {INT8_MIN, INT8_MAX};
    case BasicType::Char: return {0, UINT16_MAX};
    case BasicType::Short: return {INT16_MIN, INT16_MAX};
    default: return {};
  }
}

Range range_within(const Node* node, int depth) {
  if (node->kind != Kind::Int) return {INT64_MIN, INT64_MAX};
  if (node->is(Opcode::Constant)) return {node->value, node->value};
  if (node->has(kNonNegative)) return {0, INT32_MAX};
  if (node->is(Opcode::Load) || node->is(Opcode::Narrow)) return range_of_type(node->access);
  if (node->is(Opcode::Boolean)) return {0, 1};
  if (node->op >= Opcode::CountBits && node->op <= Opcode::TrailingZeros) return {0, 64};
  if (depth == 0 || node->op < Opcode::Add || node->op > Opcode::ShiftRightUnsigned) return {};
  const Range left = range_within(node->inputs[0], depth - 1);
  const Range right = range_within(node->inputs[1], depth - 1);
  const bool is_fixed = right.low == right.high;
  Range range;
  if (node->is(Opcode::And) && (left.low >= 0 || right.low >= 0)) {
    range = {0, std::min(left.low >= 0 ? left.high : INT32_MAX, right.low >= 0 ? right.high : INT32_MAX)};
  } else if (node->is(Opcode::Add)) {
    range = {left.low + right.low, left.high + right.high};
  } else if (is_fixed && (node->is(Opcode::ShiftRight) || (node->is(Opcode::ShiftRightUnsigned) && left.low >= 0))) {
    range = {left.low >> (right.low & 31), left.high >> (right.low & 31)};
  } else if (is_fixed && node->is(Opcode::ShiftRightUnsigned)) {
    range = {0, int64_t{UINT32_MAX} >> (right.low & 31)};
  }
  return range.low >= INT32_MIN && range.high <= INT32_MAX ? range : Range{};
}

}  // namespace

Range range_of(const Node* node) { return range_within(node, 2); }

Node* Editor::simplify_integer(Node* node) {
  Node* left = node->inputs[0];
  if (node->is(Opcode::Negate)) {
    if (!left->is(Opcode::Constant)) return node;
    return graph.constant(node->kind, evaluate(Opcode::Subtract, 64, 0, left->value));
  }
  Node* right = node->inputs[1];
  if (right->is(Opcode::Constant)) {
    if (right->value == 0 && node->does(kGuarded)) return node;
    if (!left->is(Opcode::Constant)) return simplify_with_constant(node, right->value);
    return graph.constant(node->kind, evaluate(node->op, width_of(node), left->value, right->value));
  }
  if (left == right && (node->is(Opcode::Subtract) || node->is(Opcode::Xor))) return graph.constant(node->kind, 0);
  if (left == right && (node->is(Opcode::And) || node->is(Opcode::Or))) return left;
  if (node->is(Opcode::Or)) {
    if (is_rotation(right, left)) std::swap(left, right);
    if (is_rotation(left, right)) return binary(Opcode::RotateLeft, left->inputs[0], left->inputs[1]);
  }
  return node;
}

Node* Editor::simplify_with_constant(Node* node, int64_t right) {
  Node* left = node->inputs[0];
  const int width = width_of(node);
  const bool is_associative = node->does(kCommutes) && !node->is(Opcode::MultiplyHigh);
  // Not through a phi: `i + 1` is best computed from the value that the loop carries.
  if (is_associative && left->op == node->op && left->inputs[1]->is(Opcode::Constant) &&
      !left->inputs[0]->is(Opcode::Phi)) {
    return binary_with(node->op, left->inputs[0], evaluate(node->op, width, left->inputs[1]->value, right));
  }
  switch (node->op) {
    case Opcode::Add:
    case Opcode::Xor:
    case Opcode::Or: return right == 0 ? left : node;
    case Opcode::Subtract: return binary_with(Opcode::Add, left, evaluate(Opcode::Subtract, width, 0, right));
    case Opcode::Multiply:
      if (right == 0) return node->inputs[1];
      if (right < 0 || !std::has_single_bit(static_cast<uint64_t>(right))) return node;
      return binary_with(Opcode::ShiftLeft, left, std::countr_zero(static_cast<uint64_t>(right)));
    case Opcode::And: {
      if (right == 0) return node->inputs[1];
      const Range range = range_of(left);
      const bool keeps_all =
          right > 0 && std::has_single_bit(static_cast<uint64_t>(right) + 1) && range.low >= 0 && range.high <= right;
      return right == -1 || keeps_all ? left : node;
    }
    case Opcode::Divide: return divide_by_constant(left, right);
    case Opcode::Remainder:
      if (right > 0 && std::has_single_bit(static_cast<uint64_t>(right)) && range_of(left).low >= 0) {
        return binary_with(Opcode::And, left, right - 1);
      }
      return binary(Opcode::Subtract, left, binary_with(Opcode::Multiply, divide_by_constant(left, right), right));
    case Opcode::MultiplyHigh: return node;
    default:
      node->inputs[1] = graph.integer(static_cast<int32_t>(right & (width - 1)));
      return node->inputs[1]->value == 0 ? left : node;
  }
}

// Granlund and Montgomery, "Division by invariant integers using multiplication", section 5.
Node* Editor::divide_by_constant(Node* dividend, int64_t divisor) {
  const int width = width_of(dividend);
  const uint64_t magnitude = divisor < 0 ? 0 - static_cast<uint64_t>(divisor) : divisor;
  const int log = std::bit_width(magnitude - 1);
  Node* quotient = dividend;
  if (magnitude != 1) {
    Node* sign = range_of(dividend).low >= 0 ? graph.integer(0) : binary_with(Opcode::ShiftRight, dividend, width - 1);
    if (std::has_single_bit(magnitude)) {
      Node* bias = binary_with(Opcode::ShiftRightUnsigned, sign, width - log);
      quotient = binary_with(Opcode::ShiftRight, binary(Opcode::Add, dividend, bias), log);
    } else {
      const auto multiplier =
          static_cast<int64_t>(((static_cast<unsigned __int128>(1) << (width + log - 1)) / magnitude) + 1);
      if (width == 32) {
        Node* product = binary_with(Opcode::Multiply, unary(Opcode::Convert, Kind::Long, dividend), multiplier);
        quotient = unary(Opcode::Convert, Kind::Int, binary_with(Opcode::ShiftRight, product, 31 + log));
      } else {
        Node* high = binary(Opcode::Add, binary_with(Opcode::MultiplyHigh, dividend, multiplier), dividend);
        quotient = binary_with(Opcode::ShiftRight, high, log - 1);
      }
      quotient = binary(Opcode::Subtract, quotient, sign);
    }
  }
  return divisor < 0 ? unary(Opcode::Negate, dividend->kind, quotient) : quotient;
}

}  // namespace dewar::compiler
