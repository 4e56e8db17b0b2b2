// Starting the compiler, entering its code, and telling it how the program changes.
#include "compiler/compiler.h"

#include "base/format.h"
#include "base/virtual_memory.h"
#include "compiler/backend/machine.h"
#include "compiler/code/code_cache.h"
#include "compiler/code/routines.h"
#include "compiler/compile_queue.h"
#include "compiler/history.h"
#include "compiler/profile.h"
#include "compiler/stored/class_index.h"
#include "runtime/upcalls.h"

namespace dewar {

using compiler::address_of_stub;
using compiler::Stub;

CompiledCall call_compiled = nullptr;

std::expected<void, std::string> initialize_compiler() {
  constexpr Region kExecutable{kCodeRegion.start, compiler::kWordRegion.start - kCodeRegion.start};
  constexpr Region kData{kExecutable.end(), kCodeRegion.size - kExecutable.size};
  if (!map_memory_at(kExecutable, Access::ReadWriteExecute) || !map_memory_at(kData)) {
    return std::unexpected(format("Could not reserve the code region at {:#x}", kCodeRegion.start));
  }
  compiler::initialize_routines();
  compiler::generate_stubs(pointer_to<uint8_t>(compiler::kStubRegion.start));
  interpreter_entry = address_of_stub(Stub::InterpreterEntry);
  call_compiled = reinterpret_cast<CompiledCall>(address_of_stub(Stub::CallCompiled));
  return {};
}

CompilerUsage compiler_usage() {
  return {compiler::compilation_count(), compiler::compilation_nanoseconds(), compiler::used_code_bytes(),
          compiler::committed_code_bytes()};
}

Slot run_replacement(Thread& thread, uintptr_t code, InterpreterFrame& frame) {
  using Enter = Slot(__attribute__((preserve_none))*)(Thread&, uintptr_t, Slot*);
  return reinterpret_cast<Enter>(address_of_stub(Stub::RunReplacement))(thread, code, frame.registers());
}

void class_defined(Thread& thread, Class& klass) {
  compiler::index_class(klass);
  compiler::invalidate_for_subclass(thread, klass);
}

void call_site_changed(Thread& thread, Object* call_site) { compiler::invalidate_for_target(thread, call_site); }

void discard_code_of(FunctionRef<bool(const Class&)> is_dead) {
  compiler::drop_requests(is_dead);
  compiler::forget_traps(is_dead);
  compiler::free_code_of(is_dead);
  compiler::forget_profiles(is_dead);
  compiler::unindex_classes(is_dead);
}

}  // namespace dewar
