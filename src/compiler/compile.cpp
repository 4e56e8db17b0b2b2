// The stages of a compilation, and what follows from its failure.
#include "compiler/compile.h"

#include "base/log.h"
#include "base/system.h"
#include "compiler/backend/allocation.h"
#include "compiler/backend/machine.h"
#include "compiler/builder/builder.h"
#include "compiler/code/code_cache.h"
#include "compiler/history.h"
#include "compiler/listing.h"
#include "compiler/passes/passes.h"
#include "runtime/classes/versions.h"
#include "runtime/upcalls.h"

namespace dewar::compiler {
namespace {

// Written only while its thread is Running, and read by others only inside a pause.
const Program* program_in_progress = nullptr;

// Null if the program has changed meanwhile, or the code cache is full; the method is asked for again if it stays hot.
std::expected<CompiledCode*, std::string_view> run_stages(Thread& thread, Program& program, Artefact artefact) {
  if (artefact.entry_pc == kMethodEntry && artefact.method->has(kReplaced)) return nullptr;
  const uint32_t redefinitions = redefinition_count();
  if (const std::string_view failure = produce(thread, program, artefact); !failure.empty()) {
    return std::unexpected(failure);
  }
  if (redefinition_count() != redefinitions) return nullptr;
  const std::expected<CompiledCode*, InstallFailure> code = install(artefact);
  if (code || code.error() == InstallFailure::Outdated) return code.value_or(nullptr);
  if (!is_code_cache_full()) return std::unexpected("its code is too large for the code cache");
  static bool has_warned = false;
  if (!std::exchange(has_warned, true))
    LOG(Warning, Compilation, "the code cache is full: see -XX:ReservedCodeCacheSize");
  return nullptr;
}

// False if it would fail again.
bool attempt(Thread& thread, Method& method, uint32_t entry_pc, Effort effort) {
  const int64_t start = monotonic_nanoseconds();
  Program program(thread, method);
  program_in_progress = &program;
  const auto outcome = run_stages(thread, program, {.method = &method, .entry_pc = entry_pc, .effort = effort});
  program_in_progress = nullptr;
  const CompiledCode* code = outcome.value_or(nullptr);
  report_compilation(method, entry_pc, start, [&] -> std::string {
    if (!outcome) return format("not compiled, as {}", outcome.error());
    if (code == nullptr) return is_code_cache_full() ? "no room" : "outdated";
    return format("{}, {} + {} bytes", name_of(code->effort), code->code_bytes, code->record_bytes);
  });
  if (code != nullptr) {
    show_code(*code);
  } else if (outcome) {
    increment(method, Count::Recompilations);
  }
  return outcome.has_value();
}

}  // namespace

std::string_view produce(Thread& thread, Program& program, Artefact& artefact) {
  Method& method = *artefact.method;
  Graph graph{artefact.effort};
  if (const std::string_view failure = Builder(graph, program, method).build(artefact.entry_pc); !failure.empty()) {
    return failure;
  }
  optimize({method, graph, program});
  const bool has_flexible_shifts = program.has(CpuFeature::Shifts);
  artefact.assumptions = program.assumptions();
  artefact.mortal_classes = program.mortal_classes();
  const SafeRegion safe(thread);
  return generate_code(graph, allocate_registers(graph), has_flexible_shifts, artefact) ? ""
                                                                                        : "its code would be too large";
}

void compile(Thread& thread, Method& method, uint32_t entry_pc) {
  const auto succeeds = [&](Effort effort) {
    const bool result = attempt(thread, method, entry_pc, effort);
    Arena::current().reset();
    return result;
  };
  const Effort effort = wanted_effort(method);
  if (succeeds(effort)) return;
  // Code that it already has stays, unless that would profile for ever.
  const CompiledCode* present = find_code(method, entry_pc);
  const bool is_settled = present != nullptr && present->effort != Effort::Profiling;
  const bool has_fallback = effort != Effort::Quick && (is_settled || succeeds(Effort::Quick));
  if (has_fallback) return add_trait(method, kStaysQuick);
  add_trait(method, entry_pc == kMethodEntry ? kExcluded : kSkipsLoops);
}

}  // namespace dewar::compiler

void dewar::visit_owners_being_compiled(FunctionRef<void(Owner&)> visit) {
  if (compiler::program_in_progress == nullptr) return;
  for (const Class* klass : compiler::program_in_progress->mortal_classes()) visit(*klass->owner);
}
