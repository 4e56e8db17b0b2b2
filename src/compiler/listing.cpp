// -XX:+PrintCompilation, -XX:PrintMachineCode and the map for Linux perf.
#include "compiler/listing.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/log.h"
#include "base/options.h"
#include "base/system.h"
#include "compiler/backend/machine.h"
#include "compiler/code/compiled_code.h"
#include "runtime/classes/records.h"

namespace dewar::compiler {
namespace {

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

}  // namespace

std::string title_of(const Method& method, uint32_t entry_pc) {
  return entry_pc == kMethodEntry ? qualified_name(method) : format("{} @{}", qualified_name(method), entry_pc);
}

void report_compilation(const Method& method, uint32_t entry_pc, int64_t start, FunctionRef<std::string()> outcome) {
  if (!options.PrintCompilation && !is_logged(LogLevel::Info, LogTag::Compilation)) return;
  const std::string line =
      format("{}: {}, {} us", title_of(method, entry_pc), outcome(), (monotonic_nanoseconds() - start) / 1000);
  LOG(Info, Compilation, "{}", line);
  if (options.PrintCompilation) write_output(format("{:7} {}\n", uptime_nanoseconds() / 1'000'000, line));
}

void show_code(const CompiledCode& code) {
  if (options.WritePerfMap) write_perf_map(code);
  if (matches_method_pattern(options.PrintMachineCode, code.method->holder->name(), code.method->name())) {
    write_output(format("--- {}\n{}", title_of(*code.method, code.entry_pc),
                        disassemble({pointer_to<uint8_t>(code.start), code.code_bytes})));
  }
}

}  // namespace dewar::compiler
