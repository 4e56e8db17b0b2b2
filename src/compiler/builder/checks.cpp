// Run-time checks and exceptions. Both are left to the interpreter until they are seen to happen at that place.
#include "compiler/builder/builder.h"

namespace dewar::compiler {
namespace {

constexpr float kThrowProbability = 0.001F;

}  // namespace

bool Builder::may_speculate(Trap trap) const {
  return !program.has_trapped(scope_->method, scope_->step->instruction.pc(), trap);
}

Check Builder::is_instance(Node* object, Class* klass, uint16_t flags) {
  return {Predicate::Instance, object, graph.record(klass), flags};
}

Node* Builder::choose(const Fork& ways, FunctionRef<Node*()> if_yes, FunctionRef<Node*()> if_no) {
  List<Edge> results;
  block = ways.yes;
  leave(results, if_yes());
  block = ways.no;
  leave(results, if_no());
  return join(results);
}

Node* Builder::unless_null(Node* object, FunctionRef<Node*()> build) {
  return choose(fork(!is_non_null(object)), [&] { return graph.integer(0); }, build);
}

void Builder::only_if(const Check& check, FunctionRef<void()> build) {
  const auto nothing = [] -> Node* { return nullptr; };
  choose(fork(!check), nothing, [&] {
    build();
    return nothing();
  });
}

void Builder::deoptimize(Trap trap, Snapshot* state, Node* exception) {
  Node* node = graph.new_node(Opcode::Deoptimize, Kind::None, Arguments(&exception, exception != nullptr ? 1 : 0));
  node->trap = trap;
  node->snapshot = state;
  end(node);
}

void Builder::guard(Check check, Trap trap) {
  if (is_dead()) return;
  if (const auto outcome = decide(check, type_of(check.left), type_of(check.right))) {
    if (!*outcome) deoptimize(trap, before());
    return;
  }
  Node* node = append(new_test(Opcode::Guard, Kind::None, check));
  node->trap = trap;
  node->snapshot = before();
  learn(check);
}

void Builder::require(const Check& check, Trap trap, Routine raise, std::initializer_list<Node*> arguments) {
  if (may_speculate(trap)) return guard(check, trap);
  const Fork ways = fork(check, 1 - kThrowProbability);
  block = ways.no;
  if (!is_dead()) {
    call_routine(raise, Kind::None, arguments);
    end(graph.new_node(Opcode::Unreachable, Kind::None));
  }
  block = ways.yes;
}

void Builder::require_non_null(Node* object) {
  if (!type_of(object).is_non_null) require(is_non_null(object), Trap::Null, Routine::RaiseNullPointer);
}

void Builder::require_initialized(Class* klass) {
  // Whoever runs a class's static method has passed this check already.
  const bool is_inside = scope_->method.is(kStatic) && scope_->method.holder == klass;
  if (is_inside || program.is_initialized(klass)) return;
  guard({Predicate::Usable, graph.integer(0), graph.record(klass)}, Trap::Uninitialized);
}

// After a call. Without such an edge, the unwinder deoptimises the frame if it has a handler there.
void Builder::add_exception_edge() {
  const Scope* scope = scope_;
  while (scope != nullptr && !scope->has_handlers()) scope = scope->caller;
  if (scope == nullptr || !scope->flow.catches || is_dead()) return;
  append(graph.new_node(Opcode::CallOutcome, Kind::None));
  const Fork ways{new_successor(kThrowProbability), new_successor(1)};
  block = ways.yes;
  block->is_cold = true;
  Node* exception = append(graph.new_node(Opcode::TakeException, Kind::Reference));
  exception->type.is_non_null = true;
  throw_exception(exception);
  block = ways.no;
}

void Builder::throw_exception(Node* exception) {
  for (Scope* scope = scope_; scope != nullptr && !is_dead(); scope = scope->caller) {
    if (!scope->has_handlers()) continue;
    if (!scope->flow.catches) return deoptimize(Trap::Exception, across(*scope), exception);
    const uint32_t pc = scope->step->instruction.pc();
    for (const Handler& handler : scope->method.code->handlers()) {
      if (pc < handler.start || pc >= handler.end) continue;
      if (handler.catch_type == 0) return go_to(*scope, handler.target, exception);
      Class* caught = program.catch_class(scope->method.holder, handler.catch_type);
      if (caught == nullptr) return deoptimize(Trap::Exception, across(*scope), exception);
      const Fork ways = fork(is_instance(exception, caught));
      block = ways.yes;
      go_to(*scope, handler.target, exception);
      block = ways.no;
    }
  }
  end(graph.new_node(Opcode::Unwind, Kind::None, {exception}));
}

}  // namespace dewar::compiler
