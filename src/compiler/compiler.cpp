// The compiler's interface for a VM that only interprets: no method is ever hot, so no compiled frame exists.
#include "compiler/compiler.h"

#include "interpreter/transitions.h"
#include "runtime/upcalls.h"

namespace dewar {

CompiledCall call_compiled = nullptr;

std::expected<void, std::string> initialize_compiler() { return {}; }
CompilerUsage compiler_usage() { return {}; }

void method_needs_attention(Thread&, Method& method, bool) { method.countdown = Method::kNotCounting; }
uintptr_t loop_needs_attention(Thread&, Method&, uint32_t) { return 0; }
Slot run_replacement(Thread&, uintptr_t, InterpreterFrame&) { fatal("no compiled code exists"); }

bool identify(CompiledFrame&) { return false; }
uintptr_t caller_anchor(const CompiledFrame&) { fatal("no compiled frame exists"); }
bool visit_methods(const CompiledFrame&, FunctionRef<bool(const JavaFrame&)>) { fatal("no compiled frame exists"); }
void visit_references(const CompiledFrame&, RootVisitor) { fatal("no compiled frame exists"); }
void visit_owners(const CompiledFrame&, FunctionRef<void(Owner&)>) { fatal("no compiled frame exists"); }
void visit_owners_being_compiled(FunctionRef<void(Owner&)>) {}
void class_defined(Thread&, Class&) {}
void call_site_changed(Thread&, Object*) {}
void discard_code_of(FunctionRef<bool(const Class&)>) {}
bool handle_compiled_fault(Thread&, int, void*, void*) { return false; }
std::string describe_compiled_fault(Thread*, void*) { return {}; }

}  // namespace dewar
