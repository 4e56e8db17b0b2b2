// Deciding and simplifying comparisons and type tests.
#include "compiler/ir/editor.h"
#include "model/known.h"

namespace dewar::compiler {
namespace {

using enum Predicate;

std::optional<bool> outcome_of(Predicate predicate, bool positive_holds) {
  return positive_holds != is_negative(predicate);
}

bool involves_interface(const Class* klass) { return element_class_of(klass)->is(kInterface); }

// Whether no object is an instance of both.
bool are_disjoint(Type type, Class* klass) {
  if (type.klass == nullptr || type.klass->is_subtype_of(klass)) return false;
  if (type.is_exact) return true;
  return !klass->is_subtype_of(type.klass) && !involves_interface(klass) && !involves_interface(type.klass);
}

std::optional<bool> compare_ranges(Predicate predicate, Range left, Range right) {
  switch (positive(predicate)) {
    case Equal:
      if (left.high < right.low || right.high < left.low) return outcome_of(predicate, false);
      if (left.low == left.high && right.low == right.high) return outcome_of(predicate, true);
      return std::nullopt;
    case Greater:
    case Above: return compare_ranges(mirror(predicate), right, left);
    case Below:
      // Within one sign, the unsigned order is the signed one.
      if (left.high < 0 && right.low >= 0) return outcome_of(predicate, false);
      if (left.low < 0 || right.low < 0) return std::nullopt;
      [[fallthrough]];
    case Less:
      if (left.high < right.low) return outcome_of(predicate, true);
      if (left.low >= right.high) return outcome_of(predicate, false);
      return std::nullopt;
    default: return std::nullopt;
  }
}

Range bounds_of(const Node* node) {
  return node->is(Opcode::Constant) ? Range{node->value, node->value} : range_of(node);
}

// Turns `compare(a, b) OP 0` into a comparison of a and b.
Check fuse_comparison(Predicate predicate, const Node& compare) {
  Node* left = compare.inputs[0];
  Node* right = compare.inputs[1];
  if (!left->is_floating() || positive(predicate) == Equal) return {predicate, left, right};
  const bool asks_greater = positive(predicate) == Greater;
  if (!asks_greater) std::swap(left, right);
  // The positive predicate is now `left > right`, or that or unordered.
  const bool holds_for_nan = asks_greater == (compare.value > 0);
  const Check check = holds_for_nan ? Check{Below, right, left} : Check{Above, left, right};
  return is_negative(predicate) ? !check : check;
}

}  // namespace

Type either(Type first, Type second) {
  Type type{.is_non_null = first.is_non_null && second.is_non_null};
  if (first.klass == nullptr || second.klass == nullptr) return type;
  type.is_exact = first.klass == second.klass && first.is_exact && second.is_exact;
  if (first.klass->is_subtype_of(second.klass)) {
    type.klass = second.klass;
  } else {
    for (type.klass = first.klass; !second.klass->is_subtype_of(type.klass);) type.klass = type.klass->super;
  }
  return type;
}

Type both(Type first, Type second) {
  const bool second_says_more =
      second.klass != nullptr && !first.is_exact &&
      (first.klass == nullptr || second.is_exact || !first.klass->is_subtype_of(second.klass));
  Type type = second_says_more ? second : first;
  type.is_non_null = first.is_non_null || second.is_non_null;
  return type;
}

std::optional<bool> Editor::decide(Check& check, Type left, Type right) {
  if (is_comparison(check.predicate)) return decide_comparison(check, left, right);
  if (is_type_test(check.predicate)) return decide_type_test(check, left);
  if (positive(check.predicate) == Storable) return decide_store(check, left, right);
  if (positive(check.predicate) == Subtype) {
    if (check.left == check.right) return outcome_of(check.predicate, true);
    if (check.left->is(Opcode::RecordConstant) && check.right->is(Opcode::RecordConstant)) {
      return outcome_of(check.predicate, check.left->klass->is_subtype_of(check.right->klass));
    }
  }
  return std::nullopt;
}

std::optional<bool> Editor::decide_comparison(Check& check, Type left, Type right) {
  if (check.left->is_floating()) return std::nullopt;
  if (check.left->is_constant() && (!check.right->is_constant() || check.left->is_null())) {
    check = {mirror(check.predicate), check.right, check.left};
    std::swap(left, right);
  }
  const Predicate predicate = check.predicate;
  const Node* operand = check.left;
  if (positive(predicate) == NoBits) {
    if (!operand->is(Opcode::Constant) || !check.right->is(Opcode::Constant)) return std::nullopt;
    return outcome_of(predicate, (operand->value & check.right->value) == 0);
  }
  if (operand == check.right) return outcome_of(predicate, positive(predicate) == Equal);
  if (positive(predicate) == Equal && operand->is_constant() && check.right->is_constant()) {
    return outcome_of(predicate, false);
  }
  if (operand->kind == Kind::Reference) {
    if (check.right->is_null() && left.is_non_null) return outcome_of(predicate, false);
    if ((left.is_non_null || right.is_non_null) && right.klass != nullptr && are_disjoint(left, right.klass)) {
      return outcome_of(predicate, false);
    }
    return std::nullopt;
  }
  if (const auto outcome = compare_ranges(predicate, bounds_of(operand), bounds_of(check.right))) return outcome;
  if (!check.right->is_number(0)) return std::nullopt;
  if (operand->is(Opcode::Compare) && predicate <= LessOrEqual) {
    check = fuse_comparison(predicate, *operand);
    return decide(check);
  }
  if (positive(predicate) != Equal) return std::nullopt;
  if (operand->is(Opcode::Boolean) && !operand->inputs[0]->has(kUnshaded) && !operand->inputs[1]->has(kUnshaded)) {
    check = predicate == Equal ? !Check::of(*operand) : Check::of(*operand);
    return decide(check);
  }
  if (operand->is(Opcode::And))
    check = {predicate == Equal ? NoBits : SomeBits, operand->inputs[0], operand->inputs[1]};
  return std::nullopt;
}

std::optional<bool> Editor::decide_type_test(Check& check, Type object) {
  const Predicate predicate = check.predicate;
  const bool null_passes = positive(predicate) == Castable;
  if (check.left->is_null()) return outcome_of(predicate, null_passes);
  if (object.is_non_null) check.flags |= kNeverNull;
  Class* klass = check.right->klass;
  const bool wants_exact = (check.flags & kExactClass) != 0;
  const bool always = klass == known(KnownClass::Object) && !wants_exact;
  const bool matches = always || (object.klass != nullptr && (wants_exact ? object.is_exact && object.klass == klass
                                                                          : object.klass->is_subtype_of(klass)));
  const bool differs =
      wants_exact ? object.klass != nullptr && !matches && (object.is_exact || !klass->is_subtype_of(object.klass))
                  : are_disjoint(object, klass);
  if (!matches && !differs) {
    if (is_final(klass) || (graph.effort == Effort::Full && program.has_no_subclass(klass))) check.flags |= kExactClass;
    return std::nullopt;
  }
  if (matches == null_passes || (check.flags & kNeverNull) != 0) return outcome_of(predicate, matches);
  // Only null is in doubt.
  check = {null_passes != is_negative(predicate) ? Equal : NotEqual, check.left, graph.null()};
  return std::nullopt;
}

std::optional<bool> Editor::decide_store(Check& check, Type value, Type array) {
  const Node* stored = check.left;
  const bool came_from_array =
      stored->is(Opcode::Load) && stored->field == nullptr && !stored->has(kUnaliased) && stored->base() == check.right;
  if (stored->is_null() || came_from_array) return outcome_of(check.predicate, true);
  if (value.is_non_null) check.flags |= kNeverNull;
  if (array.klass == nullptr || array.klass->shape != Shape::ReferenceArray) return std::nullopt;
  if (!array.is_exact && !program.has_no_subclass(array.klass)) return std::nullopt;
  check = {is_negative(check.predicate) ? NotCastable : Castable, check.left, graph.record(array.klass->component)};
  return decide_type_test(check, value);
}

}  // namespace dewar::compiler
