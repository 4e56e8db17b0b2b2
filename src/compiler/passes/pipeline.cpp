// The order of the passes, and the driver that skips, prints and validates each by name.
#include "base/format.h"
#include "base/options.h"
#include "base/system.h"
#include "base/text.h"
#include "compiler/passes/passes.h"

namespace dewar::compiler {
namespace {

enum class When : uint8_t { Always, Loops, Full, FullLoops };

struct Pass {
  std::string_view name;
  void (*run)(const Compilation&);
  When when;

  // It removes nodes that the back end does not know.
  [[nodiscard]] bool is_required() const { return run == remove_checkpoints || run == expand_boxes; }
  [[nodiscard]] bool suits(const Graph& graph) const {
    return (graph.effort == Effort::Full || when < When::Full) &&
           (!graph.loops.empty() || (when != When::Loops && when != When::FullLoops));
  }
};

// clang-format off
#define PASS(function, when) Pass{#function, function, When::when}
constexpr Pass kPasses[] = {
    PASS(remove_redundant_phis, Always),
    PASS(thread_jumps, Always),
    PASS(number_values, Always),
    PASS(remove_redundant_phis, Always),
    PASS(remove_dead_values, Always),
    PASS(remove_allocations, Full),
    PASS(remove_checkpoints, Full),
    PASS(thread_jumps, Full),
    PASS(simplify_control_flow, Always),
    PASS(remove_branches, Full),
    PASS(nest_loops, Loops),
    PASS(hoist_invariants, Loops),
    PASS(unswitch_loops, FullLoops),
    PASS(peel_loops, FullLoops),
    PASS(number_values, FullLoops),
    PASS(remove_redundant_phis, FullLoops),
    PASS(remove_range_checks, Loops),
    PASS(number_values, Full),
    PASS(remove_redundant_phis, Full),
    PASS(remove_dead_values, Full),
    PASS(simplify_control_flow, Full),
    PASS(expand_boxes, Full),
    PASS(vectorize_loops, FullLoops),
    PASS(unroll_loops, FullLoops),
    PASS(merge_locks, Full),
    PASS(remove_dead_values, Loops),
    PASS(remove_zero_stores, Full),
    PASS(remove_card_marks, Always),
    PASS(fold_null_checks, Always),
};
// clang-format on
#undef PASS

}  // namespace

void optimize(const Compilation& compilation) {
  const Method& method = compilation.method;
  const bool prints = matches_method_pattern(options.PrintIR, method.holder->name(), method.name());
  const auto inspect = [&](std::string_view step) {
    if (prints) write_output(format("--- {} after {}\n{}", qualified_name(method), step, print(compilation.graph)));
    if (!kChecked) return;
    if (const std::string fault = validate(compilation.graph); !fault.empty()) {
      fatal(format("after {} of {}: {}", step, qualified_name(method), fault));
    }
  };
  compilation.graph.analyze_control_flow();
  inspect("building");
  for (const Pass& pass : kPasses) {
    if (!pass.suits(compilation.graph) || (!pass.is_required() && list_contains(options.DisablePasses, ',', pass.name)))
      continue;
    compilation.program.poll();
    pass.run(compilation);
    inspect(pass.name);
  }
}

}  // namespace dewar::compiler
