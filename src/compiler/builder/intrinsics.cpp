// Library methods that become a few nodes. The receiver, if there is one, is not null. An intrinsic that guards for
// its common case declines once that guard has failed, and the call is then compiled like any other.
#include <algorithm>

#include "base/options.h"
#include "compiler/builder/builder.h"
#include "model/known.h"
#include "runtime/classes/loaders.h"
#include "runtime/natives.h"

namespace dewar::compiler {
namespace {

using Result = std::optional<Node*>;
using Build = Result (*)(Builder& builder, Method& method, Arguments arguments);

template <Opcode Which>
Result unary(Builder& builder, Method& method, Arguments arguments) {
  Node* input = arguments[0];
  const bool counts = Which >= Opcode::CountBits && Which <= Opcode::TrailingZeros;
  return builder.unary(Which, counts ? Kind::Int : kind_of(method.result), input);
}

template <CpuFeature Feature, Build Then>
Result given(Builder& builder, Method& method, Arguments arguments) {
  return builder.program.has(Feature) ? Then(builder, method, arguments) : std::nullopt;
}

template <Build Then>
Result speculating(Builder& builder, Method& method, Arguments arguments) {
  return builder.may_speculate(Trap::Intrinsic) ? Then(builder, method, arguments) : std::nullopt;
}

template <Opcode Which>
Result binary(Builder& builder, Method& /*method*/, Arguments arguments) {
  return builder.binary(Which, arguments[0], arguments[1]);
}

Result rotate_right(Builder& builder, Method& /*method*/, Arguments arguments) {
  return builder.binary(Opcode::RotateLeft, arguments[0], builder.unary(Opcode::Negate, Kind::Int, arguments[1]));
}

template <Predicate Which>
Result extreme(Builder& builder, Method& /*method*/, Arguments arguments) {
  if (arguments[0]->is_floating()) return std::nullopt;
  return builder.select({Which, arguments[0], arguments[1]}, arguments[0], arguments[1]);
}

Result absolute(Builder& builder, Method& /*method*/, Arguments arguments) {
  Node* value = arguments[0];
  if (value->is_floating()) return builder.unary(Opcode::Absolute, value->kind, value);
  Node* negated = builder.unary(Opcode::Negate, value->kind, value);
  return builder.select({Predicate::Less, value, builder.graph.constant(value->kind, 0)}, negated, value);
}

template <Rounding Direction>
Result round(Builder& builder, Method& /*method*/, Arguments arguments) {
  Node* node = builder.graph.new_node(Opcode::Round, Kind::Double, arguments);
  node->value = static_cast<int64_t>(Direction);
  return builder.add(node);
}

Result fused_multiply_add(Builder& builder, Method& /*method*/, Arguments arguments) {
  return builder.add(builder.graph.new_node(Opcode::FusedMultiplyAdd, arguments[0]->kind, arguments));
}

Node* class_of(Builder& builder, Node* object) {
  const Type type = builder.type_of(object);
  return type.is_exact ? builder.graph.record(type.klass) : builder.class_of(object);
}

Result get_class(Builder& builder, Method& /*method*/, Arguments arguments) {
  return builder.mirror_of(class_of(builder, arguments[0]));
}

Result identity_hash(Builder& builder, Method& /*method*/, Arguments arguments) {
  if (options.UseBiasedLocking) return std::nullopt;
  return builder.unless_null(arguments[0], [&] {
    Node* hash = builder.append(builder.graph.new_node(Opcode::IdentityHash, Kind::Int, arguments));
    hash->snapshot = builder.before();
    return hash;
  });
}

// Only where it cannot be refused, as that exception's stack trace would lack the method.
Result clone(Builder& builder, Method& /*method*/, Arguments arguments) {
  Type type = builder.type_of(arguments[0]);
  if (type.klass == nullptr || !type.klass->is_cloneable) return std::nullopt;
  Node* copy = builder.call_routine(Routine::Clone, Kind::Reference, {arguments[0]});
  copy->type = type;
  return copy;
}

Result current_thread(Builder& builder, Method& /*method*/, Arguments /*arguments*/) {
  Node* thread = builder.add(builder.graph.new_node(Opcode::CurrentThread, Kind::Reference));
  thread->type = Type::of(known(KnownClass::Thread));
  return thread;
}

Node* test_instance(Builder& builder, Node* klass, Node* object) {
  if (!klass->is(Opcode::RecordConstant)) {
    return builder.unless_null(object,
                               [&] { return builder.boolean({Predicate::Subtype, class_of(builder, object), klass}); });
  }
  if (klass->klass->is_primitive()) return builder.graph.integer(0);
  Check check = builder.is_instance(object, klass->klass);
  const std::optional<bool> outcome = builder.decide(check, builder.type_of(object), {});
  return outcome ? builder.graph.integer(*outcome ? 1 : 0) : builder.boolean(check);
}

Result is_instance(Builder& builder, Method& /*method*/, Arguments arguments) {
  return test_instance(builder, builder.class_of_mirror(arguments[0]), arguments[1]);
}

Result cast(Builder& builder, Method& /*method*/, Arguments arguments) {
  Node* klass = builder.class_of_mirror(arguments[0]);
  if (!klass->is(Opcode::RecordConstant) || klass->klass->is_primitive()) return std::nullopt;
  builder.guard({Predicate::Castable, arguments[1], klass}, Trap::Intrinsic);
  return arguments[1];
}

Result is_assignable_from(Builder& builder, Method& /*method*/, Arguments arguments) {
  builder.guard(builder.is_non_null(arguments[1]), Trap::Intrinsic);
  return builder.boolean(
      {Predicate::Subtype, builder.class_of_mirror(arguments[1]), builder.class_of_mirror(arguments[0])});
}

// Whether the class's shape is from `First` to `Last`.
template <Shape First, Shape Last>
Check has_shape(Builder& builder, Node* klass) {
  Node* shape = klass->is(Opcode::RecordConstant) ? builder.graph.integer(static_cast<int>(klass->klass->shape))
                                                  : builder.load_fixed(BasicType::Byte, klass, offsetof(Class, shape));
  return {Predicate::BelowOrEqual, builder.binary_with(Opcode::Subtract, shape, static_cast<int>(First)),
          builder.graph.integer(static_cast<int>(Last) - static_cast<int>(First))};
}
constexpr auto kIsArray = has_shape<Shape::ReferenceArray, Shape::PrimitiveArray>;

template <auto Test>
Result ask_shape(Builder& builder, Method& /*method*/, Arguments arguments) {
  return builder.boolean(Test(builder, builder.class_of_mirror(arguments[0])));
}

// They are worked out when they are first asked for.
Result modifiers(Builder& builder, Method& method, Arguments arguments) {
  Node* found =
      builder.load_fixed(BasicType::Int, builder.class_of_mirror(arguments[0]), offsetof(Class, modifiers), kUnaliased);
  return builder.choose(
      builder.fork({Predicate::Less, found, builder.graph.integer(0)}, 0),
      [&] { return builder.call_binding(method, arguments); }, [&] { return found; });
}

Result array_length(Builder& builder, Method& /*method*/, Arguments arguments) {
  builder.guard(builder.is_non_null(arguments[0]), Trap::Intrinsic);
  builder.guard(kIsArray(builder, class_of(builder, arguments[0])), Trap::Intrinsic);
  return builder.array_length(arguments[0]);
}

Result new_array(Builder& builder, Method& /*method*/, Arguments arguments) {
  Node* zero = builder.graph.integer(0);
  builder.guard(builder.is_non_null(arguments[0]), Trap::Intrinsic);
  builder.guard({Predicate::GreaterOrEqual, arguments[1], zero}, Trap::Intrinsic);
  Node* component = builder.class_of_mirror(arguments[0]);
  if (Class* klass = component->is(Opcode::RecordConstant) ? builder.program.array_class(component->klass) : nullptr) {
    return builder.new_array(builder.graph.record(klass), klass->element_shift, arguments[1]);
  }
  Node* klass = builder.load_fixed(BasicType::Int, component, offsetof(Class, array_class), kUnaliased);
  builder.guard({Predicate::NotEqual, klass, zero}, Trap::Unreached);
  builder.guard(has_shape<Shape::ReferenceArray, Shape::ReferenceArray>(builder, klass), Trap::Intrinsic);
  return builder.new_array(klass, size_shift(BasicType::Reference), arguments[1]);
}

Result check_index(Builder& builder, Method& /*method*/, Arguments arguments) {
  builder.guard({Predicate::GreaterOrEqual, arguments[1], builder.graph.constant(arguments[1]->kind, 0)},
                Trap::Intrinsic);
  builder.guard({Predicate::Below, arguments[0], arguments[1]}, Trap::Intrinsic);
  return arguments[0];
}

// The library checks the index before it calls these two.
Result get_char(Builder& builder, Method& /*method*/, Arguments arguments) {
  builder.guard(builder.is_non_null(arguments[0]), Trap::Intrinsic);
  return builder.load_element(BasicType::Char, arguments[0], arguments[1]);
}

Result put_char(Builder& builder, Method& /*method*/, Arguments arguments) {
  builder.guard(builder.is_non_null(arguments[0]), Trap::Intrinsic);
  builder.store_element(BasicType::Char, arguments[0], arguments[1], arguments[2]);
  return nullptr;
}

Result refers_to(Builder& builder, Method& /*method*/, Arguments arguments) {
  Node* referent = builder.append(builder.new_access(Opcode::Load, BasicType::Reference, {arguments[0]},
                                                     offset_of(KnownField::Reference_referent)));
  referent->flags = kUnaliased | kUnshaded;
  return builder.boolean({Predicate::Equal, referent, arguments[1]});
}

Result box(Builder& builder, Method& method, Arguments arguments) {
  if (builder.graph.effort != Effort::Full || arguments[0]->kind == Kind::Reference) return std::nullopt;
  Program& program = builder.program;
  const bool is_long = arguments[0]->kind == Kind::Long;
  Class* holder =
      program.declared_type(method.holder, is_long ? "Ljava/lang/Long$LongCache;" : "Ljava/lang/Integer$IntegerCache;")
          .klass;
  const auto cache =
      holder != nullptr ? program.constant_field(program.mirror(holder), *holder->find_field("cache")) : std::nullopt;
  if (!cache) return std::nullopt;
  return builder.allocate(Opcode::Box, {arguments[0], builder.constant(Kind::Reference, *cache)},
                          Type::exactly(method.holder));
}

Result keep_alive(Builder& builder, Method& /*method*/, Arguments arguments) {
  builder.append(builder.graph.new_node(Opcode::KeepAlive, Kind::None, arguments));
  return nullptr;
}

Result is_constant(Builder& builder, Method& /*method*/, Arguments arguments) {
  return builder.graph.integer(arguments[0]->is_constant() ? 1 : 0);
}

Result caller_class(Builder& builder, Method& /*method*/, Arguments /*arguments*/) {
  Class* caller = builder.sensitive_caller();
  return caller != nullptr ? Result(builder.graph.object(builder.program.mirror(caller))) : std::nullopt;
}

Result first_argument(Builder& /*builder*/, Method& /*method*/, Arguments arguments) { return arguments[0]; }

struct Intrinsic {
  std::string_view class_name;
  std::string_view name;  // Every overload; empty for every method.
  Build build;
};

#define BIT_INTRINSICS(holder)                                                                                     \
  {holder, "bitCount", given<CpuFeature::CountBits, unary<Opcode::CountBits>>},                                    \
      {holder, "numberOfLeadingZeros", given<CpuFeature::LeadingZeros, unary<Opcode::LeadingZeros>>},              \
      {holder, "numberOfTrailingZeros", given<CpuFeature::TrailingZeros, unary<Opcode::TrailingZeros>>},           \
      {holder, "reverseBytes", unary<Opcode::ReverseBytes>}, {holder, "rotateLeft", binary<Opcode::RotateLeft>}, { \
    holder, "rotateRight", rotate_right                                                                            \
  }

constexpr Intrinsic kIntrinsics[] = {
    {"jdk/internal/misc/Unsafe", "", build_unsafe},
    {"java/lang/Object", "getClass", get_class},
    {"java/lang/Object", "hashCode", identity_hash},
    {"java/lang/Object", "clone", clone},
    {"java/lang/System", "identityHashCode", identity_hash},
    {"java/lang/System", "arraycopy", speculating<build_array_copy>},
    {"java/lang/Thread", "currentThread", current_thread},
    {"java/lang/Class", "isInstance", is_instance},
    {"java/lang/Class", "cast", speculating<cast>},
    {"java/lang/Class", "isAssignableFrom", speculating<is_assignable_from>},
    {"java/lang/Class", "getModifiers", modifiers},
    {"java/lang/Class", "isArray", ask_shape<kIsArray>},
    {"java/lang/Class", "isPrimitive", ask_shape<has_shape<Shape::Primitive, Shape::Primitive>>},
    {"jdk/internal/reflect/Reflection", "getCallerClass", caller_class},
    {"java/lang/reflect/Array", "getLength", speculating<array_length>},
    {"java/lang/reflect/Array", "newArray", speculating<new_array>},
    {"java/lang/Math", "sqrt", unary<Opcode::SquareRoot>},
    {"java/lang/StrictMath", "sqrt", unary<Opcode::SquareRoot>},
    {"java/lang/Math", "abs", absolute},
    {"java/lang/Math", "min", extreme<Predicate::Less>},
    {"java/lang/Math", "max", extreme<Predicate::Greater>},
    {"java/lang/Math", "floor", given<CpuFeature::Rounding, round<Rounding::Down>>},
    {"java/lang/Math", "ceil", given<CpuFeature::Rounding, round<Rounding::Up>>},
    {"java/lang/Math", "rint", given<CpuFeature::Rounding, round<Rounding::Nearest>>},
    {"java/lang/Math", "fma", given<CpuFeature::FusedMultiplyAdd, fused_multiply_add>},
    {"java/lang/Math", "multiplyHigh", binary<Opcode::MultiplyHigh>},
    {"java/lang/Float", "floatToRawIntBits", unary<Opcode::Reinterpret>},
    {"java/lang/Float", "intBitsToFloat", unary<Opcode::Reinterpret>},
    {"java/lang/Double", "doubleToRawLongBits", unary<Opcode::Reinterpret>},
    {"java/lang/Double", "longBitsToDouble", unary<Opcode::Reinterpret>},
    {"java/lang/Integer", "valueOf", box},
    {"java/lang/Long", "valueOf", box},
    BIT_INTRINSICS("java/lang/Integer"),
    BIT_INTRINSICS("java/lang/Long"),
    {"jdk/internal/util/Preconditions", "checkIndex", speculating<check_index>},
    {"java/lang/StringUTF16", "getChar", speculating<get_char>},
    {"java/lang/StringUTF16", "putChar", speculating<put_char>},
    {"java/lang/ref/Reference", "refersTo0", refers_to},
    {"java/lang/ref/Reference", "reachabilityFence", keep_alive},
    {"java/lang/invoke/MethodHandleImpl", "isCompileConstant", is_constant},
    {"java/lang/invoke/MethodHandleImpl", "profileBoolean", first_argument},
};

Build find_intrinsic(const Method& method) {
  if (method.holder->loader != bootstrap_loader() || !options.UseIntrinsics) return nullptr;
  const std::string_view class_name = method.holder->name();
  for (const Intrinsic& intrinsic : kIntrinsics) {
    if (intrinsic.class_name == class_name && (intrinsic.name.empty() || intrinsic.name == method.name())) {
      return intrinsic.build;
    }
  }
  return nullptr;
}

}  // namespace

bool has_intrinsic(const Method& method) { return find_intrinsic(method) != nullptr || binding_of(method).may_decline; }

std::optional<Node*> build_intrinsic(Builder& builder, Method& method, Arguments arguments) {
  const Build build = find_intrinsic(method);
  return build != nullptr ? build(builder, method, arguments) : std::nullopt;
}

}  // namespace dewar::compiler
