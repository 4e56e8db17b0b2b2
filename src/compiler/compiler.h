// What the layers above ask of the compiler.
#pragma once

#include <cstdint>
#include <expected>
#include <string>

namespace dewar {

struct Object;
struct Thread;

// Reserves the code region and makes the stubs, in every mode. Before the first class is defined. The compiler's
// thread starts when it first has work.
std::expected<void, std::string> initialize_compiler();

// After the target of a mutable or volatile CallSite is set: discards the code that folded the old one. No Mutex held.
void call_site_changed(Thread& thread, Object* call_site);

struct CompilerUsage {
  uint64_t compilations;
  int64_t total_nanoseconds;
  size_t code_bytes_used, code_bytes_committed;
};
CompilerUsage compiler_usage();

}  // namespace dewar
