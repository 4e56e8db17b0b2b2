// Calls: finding the target, by proof or by a checked guess, and then inlining or calling it.
#include <algorithm>

#include "base/log.h"
#include "compiler/builder/builder.h"
#include "compiler/history.h"
#include "model/known.h"
#include "runtime/classes/resolution.h"
#include "runtime/classes/versions.h"

namespace dewar::compiler {

Node* Builder::new_call(Opcode op, Kind result, Arguments arguments) {
  Node* call = graph.new_node(op, bits_kind(result), arguments);
  for (Node*& argument : call->inputs) argument = to_bits(argument);
  return call;
}

Node* Builder::finish_call(Node* call, Kind result) {
  append(call);
  if (call->does(kSafepoint)) {
    call->snapshot = across(*scope_);
    add_exception_edge();
  }
  return result == Kind::None ? nullptr : from_bits(call, result);
}

Node* Builder::call_routine(Routine routine, Kind result, std::initializer_list<Node*> arguments) {
  Node* call = new_call(Opcode::CallRoutine, result, {arguments.begin(), arguments.size()});
  call->value = static_cast<int64_t>(routine);
  return finish_call(call, result);
}

Node* Builder::call_leaf(Routine routine, Kind result, std::initializer_list<Node*> arguments, uint16_t flags) {
  Node* call = new_call(Opcode::CallLeaf, result, {arguments.begin(), arguments.size()});
  call->value = static_cast<int64_t>(routine);
  call->flags = flags;
  return finish_call(call, result);
}

Node* Builder::call_java(Opcode op, Method* method, Arguments arguments, uint16_t flags) {
  Node* call = new_call(op, kind_of(method->result), arguments);
  call->flags = flags;
  call->method = method;
  if (call->kind == Kind::Reference) {
    call->type = program.declared_type(method->holder, result_descriptor(method->descriptor()));
  }
  return finish_call(call, kind_of(method->result));
}

List<Node*> Builder::arguments_of(const Instruction& instruction) {
  List<Node*> arguments;
  arguments.reserve(instruction.inputs().size() + 1);
  for (size_t position = 0; position < instruction.inputs().size(); ++position) arguments.push_back(input(position));
  return arguments;
}

Node* Builder::build_call(const Instruction& instruction, const SiteFacts& site) {
  List<Node*> arguments = arguments_of(instruction);
  auto* method = static_cast<Method*>(site.record);
  switch (instruction.op()) {
    case Op::InvokeStatic: require_initialized(method->holder); return call_exactly(method, arguments);
    case Op::InvokeSpecial:
      require_non_null(arguments[0]);
      // The interpreter raises the IllegalAccessError.
      if (site.named_interface != nullptr) guard(is_instance(arguments[0], site.named_interface), Trap::Cast);
      return call_exactly(method, arguments);
    case Op::InvokeVirtual:
    case Op::InvokeInterface: require_non_null(arguments[0]); return call_selected(method, site, arguments);
    case Op::InvokeLinked: {
      const DynamicCall call = program.dynamic_call(scope_->method, site);
      if (call.has_receiver) require_non_null(arguments[0]);
      if (call.has_appendix) arguments.push_back(graph.object(call.appendix));
      return call_exactly(call.adapter, arguments);
    }
    case Op::CallNative: return build_native_body(arguments);
    default: return build_handle_call(instruction.op(), arguments, instruction.result_kind());
  }
}

Node* Builder::build_handle_call(Op op, List<Node*>& arguments, Kind result) {
  const auto load_reference = [&](Node* object, KnownField field) {
    Node* load = append(new_access(Opcode::Load, BasicType::Reference, {object}, offset_of(field)));
    load->flags = kUnaliased;
    return load;
  };
  if (op != Op::LinkToStatic) require_non_null(arguments[0]);
  Node* source = op == Op::InvokeBasic ? arguments[0] : arguments.back();
  if (op != Op::InvokeBasic) arguments.pop_back();
  const bool selects = op == Op::LinkToVirtual || op == Op::LinkToInterface;
  if (source->is(Opcode::ObjectConstant)) {
    Method* target =
        op == Op::InvokeBasic ? program.form_target(source->handle) : program.member_target(source->handle);
    if (target != nullptr && target->argument_count == arguments.size() &&
        (result == Kind::None || result == kind_of(target->result))) {
      return selects ? call_selected(target, {.is_virtual_call = op == Op::LinkToVirtual}, arguments)
                     : call_exactly(target, arguments);
    }
  }
  if (op == Op::InvokeBasic) {
    source = load_reference(load_reference(source, KnownField::MethodHandle_form), KnownField::LambdaForm_vmentry);
  }
  Node* target = load_fixed(BasicType::Int, source, offset_of(KnownField::MemberName_target), kUnaliased);
  return call_indirectly(target, selects, arguments, result);
}

Node* Builder::call_indirectly(Node* target, bool selects, List<Node*>& arguments, Kind result) {
  if (selects) {
    target = call_leaf(Routine::TrySelectMethod, Kind::Int, {class_of(arguments[0]), target}, kNoEffect);
    guard({Predicate::NotEqual, target, graph.integer(0)}, Trap::Intrinsic);
  }
  arguments.push_back(target);
  return finish_call(new_call(Opcode::CallIndirect, result, arguments), result);
}

// The receiver is not null.
Node* Builder::call_selected(Method* resolved, const SiteFacts& site, Arguments arguments) {
  Node* receiver = arguments[0];
  const auto checked_target = [&] {
    // The interpreter raises the IncompatibleClassChangeError.
    if (site.named_interface != nullptr) guard(is_instance(receiver, site.named_interface), Trap::Cast);
    return program.only_target(type_of(receiver), resolved);
  };
  List<Edge> results;
  if (program.only_target(type_of(receiver), resolved) == nullptr &&
      speculate_on_receiver(resolved, site, arguments, results)) {
    return join(results);
  }
  Node* result = nullptr;
  if (Method* target = checked_target()) {
    result = call_exactly(target, arguments);
  } else if (resolved->vtable_index != Method::kNoVtableIndex) {
    result = call_java(Opcode::CallVirtual, resolved, arguments);
  } else {
    result = resolved->holder->is(kInterface)
                 ? call_java(Opcode::CallInterface, resolved, arguments, site.is_virtual_call ? kAnyAccess : 0)
                 : call_exactly(resolved, arguments);
  }
  leave(results, result);
  return join(results);
}

Node* Builder::call_exactly(Method* target, Arguments arguments) {
  if (is_dead()) return graph.null();
  if (const std::optional<Node*> result = call_without_frame(target, arguments)) return *result;
  if (target->has(kReplaced)) {
    add_trait(*target, kIsInCode);
    target = successor_of(*target);
  }
  const std::string_view refusal = reason_not_to_inline(*target);
  LOG(Debug, Inlining, "{} in {} x{:.3}: {}", qualified_name(*target), qualified_name(scope_->method), block->frequency,
      refusal.empty() ? "inlined" : refusal);
  if (!refusal.empty()) return call_java(Opcode::CallDirect, target, arguments);
  const std::span<Node*> registers = make_array<Node*>(target->code->register_count);
  std::ranges::copy(arguments, registers.begin());
  return walk(*target, flow_of(*target), registers);
}

}  // namespace dewar::compiler
