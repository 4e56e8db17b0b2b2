// What the compiler remembers of a method from one compilation to the next. Any thread may use it; no safepoints.
#pragma once

#include "base/function_ref.h"
#include "compiler/effort.h"
#include "compiler/traps.h"
#include "model/class.h"

namespace dewar::compiler {

// Method::compiler_history holds these, then the counts below.
enum Trait : uint32_t {
  kHasProfile = 1 << 0,       // Profiling code was made for it.
  kHasTraps = 1 << 1,         // It is in the table of traps.
  kCatches = 1 << 2,          // Its handlers are wanted.
  kExcluded = 1 << 3,         // It is never compiled.
  kHasReplacement = 1 << 4,   // Code was installed for one of its loops.
  kWantsProfile = 1 << 5,     // Its quick code got hot.
  kWantsFullEffort = 1 << 6,  // So did its profiling code.
  kIsInCode = 1 << 7,         // Code that this run compiled may hold its body, or call its successor.
  kStaysQuick = 1 << 8,       // It could not be compiled with more effort.
  kSkipsLoops = 1 << 9,       // One of its loops could not be compiled.
};

inline bool has_trait(const Method& method, Trait trait) {
  return (load_relaxed(method.compiler_history) & trait) != 0;
}
void add_trait(Method& method, Trait trait);

// That of the method's next compilation.
Effort wanted_effort(const Method& method);
void want_effort(Method& method, Effort effort);

// They saturate at 255, or where the word ends. increment() returns the new count.
enum class Count : uint8_t { Recompilations = 12, LoopSamples = 20, Refinements = 28 };
inline uint32_t count_of(const Method& method, Count count) {
  return (load_relaxed(method.compiler_history) >> static_cast<int>(count)) & 0xff;
}
uint32_t increment(Method& method, Count count);
void clear(Method& method, Count count);

// `root` is the method whose code trapped, and may have inlined `method`.
void record_trap(const Method& root, Method& method, uint32_t pc, Trap trap);
// A mask has a bit for each Trap.
void record_traps(Method& method, uint32_t pc, uint32_t mask);
void for_each_trap(const Method& method, FunctionRef<void(uint32_t pc, uint32_t mask)> visit);
bool has_trapped(const Method& method, uint32_t pc, Trap trap);
// Leaves out what happened in the code of other methods, and in other runs.
bool has_trapped_within(const Method& root, const Method& method, uint32_t pc, Trap trap);
void forget_traps(FunctionRef<bool(const Class&)> is_dead);

}  // namespace dewar::compiler
