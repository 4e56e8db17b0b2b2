// Which calls are inlined. Sizes are in instructions that have run; budgets are in nodes.
#include "base/options.h"
#include "compiler/builder/builder.h"

namespace dewar::compiler {
namespace {

constexpr uint32_t kTrivialSize = 5;  // No larger than the call.
constexpr uint32_t kSmallSize = 20;
constexpr uint32_t kSizeInLoop = 70;
constexpr uint32_t kMostBytecodes = 400;  // A longer method is not even looked at.
constexpr uint32_t kMostDepth = 10;
constexpr uint32_t kMostForcedDepth = 64;
constexpr uint32_t kBudget = 1000;
constexpr uint32_t kBudgetInLoop = 2500;
constexpr uint32_t kForcedBudget = 12000;

}  // namespace

std::string_view Builder::reason_not_to_inline(Method& callee) {
  if (!options.Inline) return "inlining is off";
  if (callee.is(kNative) || callee.is(kAbstract) || callee.native_index != 0) return "it has no bytecode";
  if (callee.has(kDontInline)) return "it asks not to be";
  if (load_acquire(callee.holder->state) == ClassState::Loaded) return "its class is not linked";
  if (!options.CompileExclude.empty() &&
      matches_method_pattern(options.CompileExclude, callee.holder->name(), callee.name())) {
    return "it is excluded";
  }
  const bool is_forced = callee.has(kForceInline) || callee.has(kCompiledLambdaForm);
  uint32_t depth = 0;
  uint32_t unforced_depth = 0;
  bool is_in_loop = false;
  bool is_cold = block->is_cold;
  for (const Scope* scope = scope_; scope != nullptr; scope = scope->caller, ++depth) {
    if (&scope->method == &callee && !is_forced) return "it is recursive";
    unforced_depth += scope->method.has(kForceInline) || scope->method.has(kCompiledLambdaForm) ? 0 : 1;
    is_in_loop |= scope->flow.region(scope->block).loop_depth > 0;
    is_cold |= scope->flow.region(scope->block).ends_in_throw;
  }
  if (depth >= kMostForcedDepth || graph.node_count() > kForcedBudget) return "the graph is too large";
  const bool has_room = !is_cold && Program::is_profiled(callee) && unforced_depth < kMostDepth &&
                        graph.node_count() < (is_in_loop ? kBudgetInLoop : kBudget);
  const size_t bytes = callee.holder->image->code(callee.image()).bytecode.size();
  if (!is_forced && bytes > (has_room ? kMostBytecodes : 3 * kTrivialSize)) return "it is too large";
  if (translate(callee) == nullptr) return "it cannot be translated";
  const MethodFlow& flow = flow_of(callee);
  if (flow.is_irreducible) return "its control flow is unusual";
  if (is_forced) return {};
  uint32_t limit = kTrivialSize;
  if (has_room) limit = is_in_loop ? kSizeInLoop : kSmallSize;
  return flow.size <= limit ? std::string_view() : "it is too large";
}

}  // namespace dewar::compiler
