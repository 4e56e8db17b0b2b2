// The stages of a compilation, and what is printed about it.
#include "compiler/compile.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/log.h"
#include "base/options.h"
#include "base/system.h"
#include "compiler/backend/allocation.h"
#include "compiler/backend/machine.h"
#include "compiler/builder/builder.h"
#include "compiler/code/code_cache.h"
#include "compiler/history.h"
#include "compiler/passes/passes.h"
#include "runtime/classes/versions.h"
#include "runtime/upcalls.h"

namespace dewar::compiler {
namespace {

// Written only while its thread is Running, and read by others only inside a pause.
const Program* program_in_progress = nullptr;

void write_perf_map(const CompiledCode& code) {
  static const int file = [] {
    const int opened =
        open(format("/tmp/perf-{}.map", getpid()).c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0600);
    if (opened < 0) LOG(Warning, Compilation, "cannot create /tmp/perf-{}.map", getpid());
    for (size_t index = 0; opened >= 0 && index < std::size(kStubNames); ++index) {
      const uintptr_t start = address_of_stub(static_cast<Stub>(index));
      uintptr_t end = kStubRegion.end();
      for (size_t other = 0; other < std::size(kStubNames); ++other) {
        if (const uintptr_t next = address_of_stub(static_cast<Stub>(other)); next > start) end = std::min(end, next);
      }
      dprintf(opened, "%zx %zx stub %s\n", start, end - start, kStubNames[index]);
    }
    return opened;
  }();
  if (file < 0) return;
  const std::string title = format("{} [{}]", title_of(*code.method, code.entry_pc), name_of(code.effort));
  dprintf(file, "%x %x %s\n", code.start, code.code_bytes, title.c_str());
}

void report(const Method& method, uint32_t entry_pc, int64_t start, FunctionRef<std::string()> outcome) {
  if (!options.PrintCompilation && !is_logged(LogLevel::Info, LogTag::Compilation)) return;
  const std::string line =
      format("{}: {}, {} us", title_of(method, entry_pc), outcome(), (monotonic_nanoseconds() - start) / 1000);
  LOG(Info, Compilation, "{}", line);
  if (options.PrintCompilation) write_output(format("{:7} {}\n", uptime_nanoseconds() / 1'000'000, line));
}

// Null if the program has changed meanwhile; the method is then asked for again if it stays hot.
std::expected<CompiledCode*, std::string_view> run_stages(Thread& thread, Program& program, Method& method,
                                                          uint32_t entry_pc) {
  if (entry_pc == kMethodEntry && method.has(kReplaced)) return nullptr;
  const uint32_t redefinitions = redefinition_count();
  Artefact artefact{.method = &method, .entry_pc = entry_pc, .effort = wanted_effort(method)};
  if (const std::string_view failure = produce(thread, program, artefact); !failure.empty()) {
    return std::unexpected(failure);
  }
  if (redefinition_count() != redefinitions) return nullptr;
  const std::expected<CompiledCode*, InstallFailure> code = install(artefact);
  if (code || code.error() == InstallFailure::Outdated) return code.value_or(nullptr);
  static bool has_warned = false;
  if (!std::exchange(has_warned, true))
    LOG(Warning, Compilation, "the code cache is full: see -XX:ReservedCodeCacheSize");
  return std::unexpected("the code cache is full");
}

}  // namespace

std::string title_of(const Method& method, uint32_t entry_pc) {
  return entry_pc == kMethodEntry ? qualified_name(method) : format("{} @{}", qualified_name(method), entry_pc);
}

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
  const int64_t start = monotonic_nanoseconds();
  Program program(thread, method);
  program_in_progress = &program;
  const auto outcome = run_stages(thread, program, method, entry_pc);
  program_in_progress = nullptr;
  if (!outcome) {
    // Code that it already has stays, unless that would profile for ever.
    const CompiledCode* present = find_code(method, entry_pc);
    if (present != nullptr && present->effort == Effort::Profiling && wanted_effort(method) != Effort::Quick) {
      want_effort(method, Effort::Quick);
      compile(thread, method, entry_pc);
    }
    add_trait(method, kExcluded);
    return report(method, entry_pc, start, [&] { return format("not compiled, as {}", outcome.error()); });
  }
  const CompiledCode* code = *outcome;
  if (code == nullptr) {
    increment(method, Count::Recompilations);
    return report(method, entry_pc, start, [] { return std::string("outdated"); });
  }
  report(method, entry_pc, start,
         [&] { return format("{}, {} + {} bytes", name_of(code->effort), code->code_bytes, code->record_bytes); });
  show_code(*code);
}

void show_code(const CompiledCode& code) {
  if (options.WritePerfMap) write_perf_map(code);
  if (matches_method_pattern(options.PrintMachineCode, code.method->holder->name(), code.method->name())) {
    write_output(format("--- {}\n{}", title_of(*code.method, code.entry_pc),
                        disassemble({pointer_to<uint8_t>(code.start), code.code_bytes})));
  }
}

}  // namespace dewar::compiler

void dewar::visit_owners_being_compiled(FunctionRef<void(Owner&)> visit) {
  if (compiler::program_in_progress == nullptr) return;
  for (const Class* klass : compiler::program_in_progress->mortal_classes()) visit(*klass->owner);
}
