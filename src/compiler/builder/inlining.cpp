// Which calls are inlined. Sizes are in instructions that have run; budgets are in nodes.
#include "base/options.h"
#include "compiler/builder/builder.h"
#include "compiler/code/compiled_code.h"
#include "compiler/history.h"
#include "runtime/classes/versions.h"
#include "runtime/natives.h"

namespace dewar::compiler {
namespace {

constexpr uint32_t kTrivialSize = 5;              // No larger than the call.
constexpr uint32_t kBytecodesPerInstruction = 6;  // A method that is longer than this allows is not even looked at.
constexpr uint32_t kMostDepth = 16;
constexpr uint32_t kMostForcedDepth = 64;
constexpr uint32_t kForcedBudget = 12000;
// Beside a method whose own full code is larger than this, the call costs little.
constexpr uint32_t kLargeCodeBytes = 2500;
// A callee this frequent should be judged by how it behaves for this very caller.
constexpr float kFrequencyWorthProfiling = 0.1F;

// A callee of this size is inlined at a call this frequent, while the graph is smaller than the budget.
struct Allowance {
  float frequency;
  uint32_t size;
  uint32_t budget;
};
constexpr Allowance kQuickAllowances[] = {{2, 70, 2500}, {0, 20, 1000}};
constexpr Allowance kFirstProfileAllowances[] = {{2, 80, 1800}, {0.1F, 50, 1000}, {0.01F, 20, 1200}};
constexpr Allowance kFullAllowances[] = {
    {2, 200, 4000}, {0.25F, 120, 2500}, {0.25F, 30, 5000}, {0.05F, 50, 2000}, {0.005F, 15, 3000}};

// Of the blocks that ran.
uint32_t sampled_size(const MethodFlow& flow, const Samples& samples) {
  if (flow.order().size() == 1) return flow.size;
  uint32_t size = 0;
  for (const uint32_t number : flow.order()) {
    if (samples.block(flow.flow.blocks()[number].start).executions > 0) size += flow.region(number).size;
  }
  return size;
}

}  // namespace

uint32_t Builder::size_limit(const Method& callee, float frequency) const {
  if (!Program::is_profiled(callee) && graph.effort == Effort::Quick) return kTrivialSize;
  std::span<const Allowance> allowances = kFullAllowances;
  if (graph.effort == Effort::Quick) allowances = kQuickAllowances;
  if (graph.effort == Effort::Profiling && !goes_by_samples_) allowances = kFirstProfileAllowances;
  // A later round is to cover all that full code would inline, though counting makes its graph larger.
  const uint32_t nodes = graph.node_count() / (graph.effort == Effort::Profiling && goes_by_samples_ ? 2 : 1);
  for (const Allowance& allowance : allowances) {
    if (frequency >= allowance.frequency && nodes < allowance.budget) return allowance.size;
  }
  return kTrivialSize;
}

// `share` is the part of the current block's executions that make the call.
std::string_view Builder::reason_not_to_inline(Method& callee, float share) {
  if (!options.Inline) return "inlining is off";
  if (callee.is(kAbstract)) return "it has no bytecode";
  if (binding_of(callee).may_decline) return "it has an intrinsic";
  if (callee.has(kReplaced)) return reason_not_to_inline(*successor_of(callee), share);
  if (callee.has(kDontInline)) return "it asks not to be";
  if (load_acquire(callee.holder->state) == ClassState::Loaded) return "its class is not linked";
  if (!options.CompileExclude.empty() &&
      matches_method_pattern(options.CompileExclude, callee.holder->name(), callee.name())) {
    return "it is excluded";
  }
  if (!runs_bytecode(callee)) return translate(callee) != nullptr ? "" : "it cannot be translated";
  const bool is_forced = callee.has(kForceInline) || callee.has(kCompiledLambdaForm);
  uint32_t depth = 0;
  uint32_t unforced_depth = 0;
  uint32_t recursions = 0;
  bool is_cold = block->is_cold;
  for (const Scope* scope = scope_; scope != nullptr; scope = scope->caller, ++depth) {
    recursions += &scope->method == &callee ? 1 : 0;
    unforced_depth += scope->method.has(kForceInline) || scope->method.has(kCompiledLambdaForm) ? 0 : 1;
    is_cold |= !goes_by_samples_ && scope->flow.region(scope->block).ends_in_throw;
  }
  if (recursions > (goes_by_samples_ ? 1U : 0U) && !is_forced) return "it is recursive";
  if (depth >= kMostForcedDepth || graph.node_count() > kForcedBudget) return "the graph is too large";
  const float frequency = block->frequency * share;
  const uint32_t limit = is_cold || unforced_depth >= kMostDepth ? kTrivialSize : size_limit(callee, frequency);
  const size_t bytes = callee.holder->image->code(callee.image()).bytecode.size();
  if (!is_forced && bytes > (limit > kTrivialSize ? std::max(400U, kBytecodesPerInstruction * limit) : 3 * limit)) {
    return "it is too large";
  }
  if (translate(callee) == nullptr) return "it cannot be translated";
  if (!program.may_enter(callee)) return "its code may not be stored";
  const MethodFlow& flow = flow_of(callee);
  if (flow.is_irreducible) return "its control flow is unusual";
  if (is_forced || flow.size <= kTrivialSize) return {};
  if (!goes_by_samples_) return flow.size <= limit ? std::string_view() : "it is too large";

  const List<Samples> found = samples_of(callee);
  if (found.empty()) {
    // Much of what has ever run may not run here.
    if (flow.size > 2 * limit) return "it is too large";
    wants_deeper_profile_ |= frequency >= kFrequencyWorthProfiling;
    return graph.effort == Effort::Profiling || flow.size <= limit / 3 ? std::string_view() : "it has no profile";
  }
  const uint32_t size = sampled_size(flow, found[0]);
  if (size > limit) return "it is too large";
  const CompiledCode* own = load_acquire(callee.compiled);
  const bool knows_caller = found.size() > 1 || own == nullptr;
  const bool is_large = own != nullptr && own->effort == Effort::Full &&
                        own->code_bytes > (knows_caller ? 2 * kLargeCodeBytes : kLargeCodeBytes);
  if (is_large && size > 2 * kTrivialSize) return "its own code is large";
  wants_deeper_profile_ |= frequency >= kFrequencyWorthProfiling && !found[0].is_part_of(root_);
  return {};
}

}  // namespace dewar::compiler
