// The order of the passes, and the driver that skips, prints and validates each by name.
#include "base/format.h"
#include "base/options.h"
#include "base/system.h"
#include "compiler/passes/passes.h"

namespace dewar::compiler {
namespace {

struct Pass {
  std::string_view name;
  void (*run)(const Compilation&);
};

#define PASS(function) \
  Pass { #function, function }
constexpr Pass kPasses[] = {
    PASS(remove_redundant_phis), PASS(thread_jumps),        PASS(number_values),      PASS(remove_redundant_phis),
    PASS(hoist_invariants),      PASS(remove_range_checks), PASS(remove_dead_values), PASS(simplify_control_flow),
    PASS(remove_card_marks),     PASS(fold_null_checks),
};
#undef PASS

bool is_disabled(std::string_view name) {
  return !options.DisablePasses.empty() && format(",{},", options.DisablePasses).contains(format(",{},", name));
}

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
    if (is_disabled(pass.name)) continue;
    compilation.program.poll();
    pass.run(compilation);
    inspect(pass.name);
  }
}

}  // namespace dewar::compiler
