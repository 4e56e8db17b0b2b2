// Calls of methods whose body is C++. A leaf is called as a C function is. Any other is inlined first, so that the
// frame maps name its method, and takes its arguments in the frame, where they are roots.
#include "runtime/natives.h"

#include "compiler/builder/builder.h"
#include "model/known.h"
#include "runtime/frames.h"

namespace dewar::compiler {

Node* Builder::call_binding(Method& target, Arguments arguments) {
  const NativeBinding& binding = binding_of(target);
  const Kind result = kind_of(native_result(target));
  Node* call = nullptr;
  if (binding.leaf == nullptr) {
    call = new_call(Opcode::CallNative, result, arguments);
  } else {
    call = new_call(Opcode::CallBuiltin, result, arguments.first(std::min(arguments.size(), kMostLeafArguments)));
    call->alias = alias_of_elements(BasicType::Byte);
    if (binding.writes != Writes::Bytes) call->flags = binding.writes == Writes::Nothing ? kNoEffect : kOrdered;
  }
  call->method = &target;
  return finish_call(call, result);
}

Node* Builder::build_native_body(Arguments arguments) {
  Method& method = scope_->method;
  const std::optional<Node*> result = runs_bytecode(method) ? std::nullopt : build_intrinsic(*this, method, arguments);
  return result ? *result : call_binding(method, arguments);
}

std::optional<Node*> Builder::call_without_frame(Method* target, Arguments arguments) {
  if (const std::optional<Node*> result = build_intrinsic(*this, *target, arguments)) return result;
  const NativeBinding& binding = binding_of(*target);
  if (binding.leaf == nullptr || target->is(kSynchronized)) return std::nullopt;
  if (!binding.may_decline) return call_binding(*target, arguments);
  if (!may_speculate(Trap::Intrinsic)) return std::nullopt;
  Node* result = call_binding(*target, arguments);
  guard({Predicate::NotEqual, result, graph.integer(kDeclined)}, Trap::Intrinsic);
  return target->result == BasicType::Void ? nullptr : result;
}

Class* Builder::sensitive_caller() const {
  if (!scope_->method.has(kCallerSensitive) || scope_->method.is(kNative)) return nullptr;
  const Scope* scope = scope_->caller;
  while (scope != nullptr && forwards_call(scope->method)) scope = scope->caller;
  return scope != nullptr ? scope->method.holder.get() : nullptr;
}

}  // namespace dewar::compiler
