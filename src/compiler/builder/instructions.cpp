// The meaning of each instruction of the register form, but for memory accesses and calls.
#include "compiler/builder/builder.h"
#include "interpreter/units.h"

namespace dewar::compiler {
namespace {

constexpr size_t kMostPrunedTargets = 8;

size_t distance(Op first, Op op) { return static_cast<size_t>(op) - static_cast<size_t>(first); }

// In the order of each group in ops.def.
constexpr Opcode kArithmetic[] = {
    Opcode::Add, Opcode::Subtract, Opcode::Multiply,  Opcode::Divide,     Opcode::Remainder,         Opcode::And,
    Opcode::Or,  Opcode::Xor,      Opcode::ShiftLeft, Opcode::ShiftRight, Opcode::ShiftRightUnsigned};

}  // namespace

Node* Builder::input(size_t position) {
  Node* value = scope_->registers[scope_->step->instruction.inputs()[position]];
  if (value != nullptr) return value;
  fail("it reads a register that is not set");
  return graph.null();
}

// Returns the result, if the instruction has one.
Node* Builder::build_instruction(const Instruction& instruction) {
  const Op op = instruction.op();
  if (op <= Op::MoveReference) return input(0);
  if (op <= Op::ConstantNull) return graph.constant(instruction.result_kind(), instruction.immediate());
  if (MethodFlow::marks_its_site(instruction)) return build_linked(instruction);
  if (is_between(op, Op::AddInt, Op::NegateDouble)) return build_arithmetic(instruction);
  if (is_between(op, Op::IntToLong, Op::CompareDoubleHigh)) return build_conversion(instruction);
  if (is_between(op, Op::LoadInt, Op::ArrayLength)) return build_array_access(instruction);
  if (instruction.is_call()) return build_call(instruction, {});
  if (is_probe(op)) return build_probe(instruction);
  if (is_between(op, Op::IfIntEqual, Op::IfNotNull)) {
    build_branch(instruction);
    return nullptr;
  }
  if (is_between(op, Op::ReturnInt, Op::ReturnVoid)) {
    Node* result = op == Op::ReturnVoid ? nullptr : input(0);
    if (scope_->caller != nullptr) {
      leave(scope_->returns, result);
    } else {
      end(result != nullptr ? graph.new_node(Opcode::Return, Kind::None, {to_bits(result)})
                            : graph.new_node(Opcode::Return, Kind::None));
    }
    return nullptr;
  }
  switch (op) {
    case Op::Catch: return scope_->exception;
    case Op::OwnMirror: return graph.object(program.mirror(scope_->method.holder));
    case Op::CheckCast:
    case Op::InstanceOf: return build_type_test(instruction);
    case Op::Goto: go_to(*scope_, instruction.target()); break;
    case Op::TableSwitch:
    case Op::LookupSwitch: build_switch(instruction); break;
    case Op::Throw:
      require_non_null(input(0));
      throw_exception(input(0));
      break;
    case Op::MonitorEnter:
      require_non_null(input(0));
      append(graph.new_node(Opcode::MonitorEnter, Kind::None, {input(0)}))->snapshot = across(*scope_);
      break;
    case Op::MonitorExit:
      require_non_null(input(0));
      append(graph.new_node(Opcode::MonitorExit, Kind::None, {input(0)}))->snapshot = before();
      break;
    case Op::RegisterFinalizer: build_finalizer_check(input(0)); break;
    default: fail("it has an instruction that belongs in no method");
  }
  return nullptr;
}

Node* Builder::build_arithmetic(const Instruction& instruction) {
  const Op op = instruction.op();
  const Kind kind = instruction.result_kind();
  if (op >= Op::NegateInt) return unary(Opcode::Negate, kind, input(0));
  if (op == Op::RemainderFloat) return call_leaf(Routine::RemainderFloat, kind, {input(0), input(1)}, kNoEffect);
  if (op == Op::RemainderDouble) return call_leaf(Routine::RemainderDouble, kind, {input(0), input(1)}, kNoEffect);
  if (op >= Op::AddFloat) {
    return binary(kArithmetic[distance(kind == Kind::Float ? Op::AddFloat : Op::AddDouble, op)], input(0), input(1));
  }
  const size_t position = distance(kind == Kind::Int ? Op::AddInt : Op::AddLong, op);
  if (position >= std::size(kArithmetic)) {
    // The immediate forms have no subtraction.
    const size_t immediate = position - std::size(kArithmetic);
    return binary_with(kArithmetic[immediate == 0 ? 0 : immediate + 1], input(0), instruction.immediate());
  }
  if (instruction.is(kThrows)) {
    require({Predicate::NotEqual, input(1), graph.constant(kind, 0)}, Trap::DivideByZero, Routine::RaiseDivideByZero);
  }
  return binary(kArithmetic[position], input(0), input(1));
}

Node* Builder::build_conversion(const Instruction& instruction) {
  const Op op = instruction.op();
  if (op == Op::IntToByte) return narrow(BasicType::Byte, input(0));
  if (op == Op::IntToChar) return narrow(BasicType::Char, input(0));
  if (op == Op::IntToShort) return narrow(BasicType::Short, input(0));
  if (op < Op::CompareLong) return unary(Opcode::Convert, instruction.result_kind(), input(0));
  Node* compare = graph.new_node(Opcode::Compare, Kind::Int, {input(0), input(1)});
  compare->value = op == Op::CompareFloatHigh || op == Op::CompareDoubleHigh ? 1 : -1;
  return add(compare);
}

Node* Builder::build_linked(const Instruction& instruction) {
  Method& method = scope_->method;
  const bool is_unreached =
      scope_->flow.prunes && program.has_never_run(method, instruction) && may_speculate(Trap::Unreached);
  const SiteFacts site = is_unreached ? SiteFacts{} : program.site(method, instruction);
  if (site.is_late) return build_late_site(instruction);
  if (site.record == nullptr) {
    deoptimize(Trap::Unreached, before());
    return nullptr;
  }
  const Op op = instruction.op();
  if (op <= Op::LoadConstantDouble) {
    Handle* object = program.rooted_object(static_cast<Root*>(site.record), method.holder);
    if (op == Op::LoadConstant) return graph.object(object);
    return constant(instruction.result_kind(), program.unbox(object));
  }
  if (op <= Op::PutStaticShort) return build_field_access(instruction, *static_cast<Field*>(site.record));
  auto* klass = static_cast<Class*>(site.record);
  switch (op) {
    case Op::New: require_initialized(klass); return new_instance(klass);
    case Op::NewArray: return new_array(graph.record(klass), klass->element_shift, input(0));
    case Op::NewMultiArray: return build_multi_array(instruction, klass);
    default: return build_call(instruction, site);
  }
}

Node* Builder::build_type_test(const Instruction& instruction) {
  Node* object = input(0);
  const SiteFacts site = program.site(scope_->method, instruction);
  if (site.is_late) return build_late_type_test(instruction);
  auto* klass = static_cast<Class*>(site.record);
  if (klass == nullptr) {
    // Null needs no resolution, so the class may never be loaded.
    guard(!is_non_null(object), Trap::Unreached);
    return graph.integer(0);
  }
  Check check = is_instance(object, klass);
  if (instruction.op() == Op::CheckCast) check.predicate = Predicate::Castable;
  if (const auto outcome = decide(check, type_of(object), {})) {
    if (*outcome || instruction.op() == Op::InstanceOf) return graph.integer(*outcome ? 1 : 0);
  } else if (is_type_test(check.predicate) && (check.flags & kExactClass) == 0) {
    speculate_on_operand(object, klass, site);
    if (const auto known = decide(check, type_of(object), {}); known && instruction.op() == Op::InstanceOf) {
      return graph.integer(*known ? 1 : 0);
    }
  }
  if (instruction.op() == Op::InstanceOf) return boolean(check);
  require(check, Trap::Cast, Routine::RaiseCast, {object, graph.record(klass)});
  return nullptr;
}

void Builder::build_branch(const Instruction& instruction) {
  const Op op = instruction.op();
  Check check{Predicate::Equal, input(0), nullptr};
  if (op >= Op::IfSame) {
    check.predicate = op == Op::IfSame || op == Op::IfNull ? Predicate::Equal : Predicate::NotEqual;
    check.right = op >= Op::IfNull ? graph.null() : input(1);
  } else {
    check.predicate = static_cast<Predicate>(distance(Op::IfIntEqual, op) % 6);
    check.right = instruction.inputs().size() == 2 ? input(1) : graph.constant(Kind::Int, instruction.immediate());
  }
  const float probability = probability_of_jump(instruction);
  const Fork ways = fork(check, probability);
  // A counted loop keeps its exit, which it is bound to take.
  const bool is_count = check.left->kind == Kind::Int && positive(check.predicate) != Predicate::Equal;
  const auto may_prune = [&](const Block* other, uint32_t target) {
    return other != &nowhere_ && !(is_count && leaves_loop(target));
  };
  block = ways.yes;
  count_taken_branch();
  if (may_prune(ways.no, instruction.target())) prune_if_unseen(probability, instruction.target());
  go_to(*scope_, instruction.target());
  block = ways.no;
  if (may_prune(ways.yes, instruction.next_pc())) prune_if_unseen(1 - probability, instruction.next_pc());
}

void Builder::build_switch(const Instruction& instruction) {
  Node* key = input(0);
  if (key->is_constant() && !scope_->flow.is_irreducible) {
    uint32_t chosen = instruction.target();
    instruction.for_each_case([&](int32_t match, uint32_t target) { chosen = match == key->value ? target : chosen; });
    return go_to(*scope_, chosen);
  }
  List<uint32_t> targets{instruction.target()};
  Map<uint32_t, uint32_t> positions;
  auto* cases = make<List<SwitchCase>>();
  instruction.for_each_case([&](int32_t match, uint32_t target) {
    if (target == targets[0]) return;
    const auto [entry, is_new] = positions.try_emplace(target, targets.size());
    if (is_new) targets.push_back(target);
    cases->push_back({match, entry->second});
  });
  if (cases->empty()) return go_to(*scope_, targets[0]);
  Block* source = block;
  append(graph.new_node(Opcode::Switch, Kind::None, {key}))->cases = cases;
  // A target that is also reached in other ways seems likelier than it is.
  const auto executions = [&](uint32_t target) {
    return samples() != nullptr ? samples()->block(target).executions : 0;
  };
  float total = 0;
  for (const uint32_t target : targets) total += executions(target);
  for (const uint32_t target : targets) {
    const float probability = total > 0 ? executions(target) / total : 1 / static_cast<float>(targets.size());
    block = source;
    block = new_successor(probability);
    // With many cases, some are bound to be missed.
    if (targets.size() <= kMostPrunedTargets) prune_if_unseen(probability, target);
    go_to(*scope_, target);
  }
}

void Builder::build_finalizer_check(Node* object) {
  const Type type = type_of(object);
  if (type.is_exact && !type.klass->has_finalizer) return;
  Node* has_finalizer = load_fixed(BasicType::Boolean, class_of(object), offsetof(Class, has_finalizer));
  const Check has_none{Predicate::Equal, has_finalizer, graph.integer(0)};
  // Every constructor shares this instruction, so the history that counts is that of the call which led here.
  const Scope* outermost = scope_;
  while (outermost->caller != nullptr) outermost = outermost->caller;
  if (!program.has_trapped(root_, outermost->step->instruction.pc(), Trap::Finalizer)) {
    return guard(has_none, Trap::Finalizer);
  }
  only_if(!has_none, [&] { call_routine(Routine::RegisterFinalizer, Kind::None, {object}); });
}

}  // namespace dewar::compiler
