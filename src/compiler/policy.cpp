// What is compiled, and when.
#include "compiler/policy.h"

#include <algorithm>

#include "base/options.h"
#include "base/stress.h"
#include "compiler/backend/machine.h"
#include "compiler/builder/builder.h"
#include "compiler/code/code_cache.h"
#include "compiler/compile_queue.h"
#include "compiler/history.h"
#include "compiler/stored/warm_up.h"
#include "runtime/classes/versions.h"

namespace dewar::compiler {
namespace {

// What a loop sample takes off its method's countdown: an iteration counts as a quarter of a call.
constexpr int32_t kCallsPerLoopSample = kLoopSampleInterval / 4;
// A deoptimisation costs about a hundredth of a compilation. The number doubles each time, so that code which can
// never do better soon stops being compiled.
constexpr uint32_t kDeoptimizationsPerCompilation = 100;
constexpr uint32_t kMostDoublings = 20;
// Full code that may not be the last counts calls and turns to 65536 this often, and is then profiled again.
constexpr uint8_t kOverflowsOfFullCode = 32;
constexpr int64_t kUsualOptimizeThreshold = Options().OptimizeThreshold;  // With a lower one, it counts faster.
constexpr uint32_t kMostRefinements = 4;
// Room for a frame that replaces an interpreted one, which has no stack check of its own.
constexpr size_t kReplacementStackBytes = 4 * kKiB;

uint64_t next_stress_gap() {
  static Mutex lock;
  static StressSchedule schedule;
  const Locked locked(lock);
  return schedule.next_gap();
}

// Under StressDeopt it starts low, and rises so that a long program still finishes.
int32_t threshold() {
  const auto calls = static_cast<int32_t>(std::clamp<int64_t>(options.CompileThreshold, 1, INT32_MAX));
  return options.StressDeopt ? static_cast<int32_t>(std::min<uint64_t>(calls, 2 + (compilation_count() / 32))) : calls;
}

bool waits_for_code() { return !options.BackgroundCompilation || !options.UseInterpreter || options.StressDeopt; }

bool may_compile(const Method& method) {
  if (!options.UseCompiler || has_trait(method, kExcluded)) return false;
  if ((method.is(kNative) || method.native_index != 0) && !has_intrinsic(method)) return false;
  const auto matches = [&](std::string_view patterns) {
    return matches_method_pattern(patterns, method.holder->name(), method.name());
  };
  return (options.CompileOnly.empty() || matches(options.CompileOnly)) &&
         (options.CompileExclude.empty() || !matches(options.CompileExclude));
}

void ask_for_code(Thread& thread, Method& method, uint32_t entry_pc) {
  request_compilation(method, entry_pc);
  if (waits_for_code()) wait_for_compilation(thread, method, entry_pc);
}

}  // namespace

void note_deoptimization(CompiledCode& code, Trap trap) {
  if (trap == Trap::Stress) {
    store_relaxed(stress_counter(), static_cast<int32_t>(std::min<uint64_t>(next_stress_gap(), INT32_MAX)));
    return;
  }
  Method& method = *code.method;
  if (load_relaxed(code.state) != CompiledCode::State::Current || has_trait(method, kExcluded)) return;
  note_stored_deoptimization(code, trap);
  const uint32_t doublings = std::min(count_of(method, Count::Recompilations), kMostDoublings);
  const auto patience = std::min(kDeoptimizationsPerCompilation, static_cast<uint32_t>(options.OptimizeThreshold));
  if ((fetch_add(code.deoptimizations, 1) + 1) % (patience << doublings) != 0) return;
  if (!exchange(code.is_stale, true)) {
    increment(method, Count::Recompilations);
    // The program has changed its ways, which the profile does not show.
    if (code.effort == Effort::Full) want_effort(method, Effort::Profiling);
  }
  request_compilation(method, code.entry_pc);
}

uint16_t heat_of_call(Effort effort) {
  if (!options.UseFullEffort) return 0;
  const int64_t calls =
      options.StressDeopt ? std::min<int64_t>(options.OptimizeThreshold, 8 * threshold()) : options.OptimizeThreshold;
  if (effort == Effort::Full) return static_cast<uint16_t>(std::max<int64_t>(kUsualOptimizeThreshold / calls, 1));
  return static_cast<uint16_t>((effort == Effort::Quick ? 65536 : 2 * 65536) / calls);
}

// A short profile must do with fewer, or a low threshold would switch speculation off.
float conclusive_chances() { return std::min(200.0F, static_cast<float>(options.OptimizeThreshold) / 4); }

uint16_t heat_of_turn(Effort effort) { return (heat_of_call(effort) + 15) / 16; }

bool may_profile_again(const Method& method) { return count_of(method, Count::Refinements) < kMostRefinements; }

bool note_heat(Thread& thread, CompiledCode& code) {
  if (load_relaxed(code.state) != CompiledCode::State::Current) return true;
  Method& method = *code.method;
  if (has_trait(method, kExcluded)) return false;
  if (has_trait(method, kStaysQuick)) {
    if (code.effort != Effort::Profiling) return false;
    store_relaxed(code.is_stale, true);  // Or it would profile for ever.
  } else if (code.effort == Effort::Full) {
    code.overflows = std::min<int>(code.overflows + 1, kOverflowsOfFullCode);
    if (code.overflows < kOverflowsOfFullCode) return false;
    // Profiling code must not be left with no room for what follows it.
    if (used_code_bytes() > options.ReservedCodeCacheSize / 4 * 3) return false;
    if (!exchange(code.is_stale, true)) {
      increment(method, Count::Refinements);
      want_effort(method, Effort::Profiling);
    }
  } else {
    if (const std::optional<bool> has_better_code = use_stored_full_code(thread, code)) return *has_better_code;
    if (wanted_effort(method) <= code.effort) {
      want_effort(method, code.effort == Effort::Quick ? Effort::Profiling : Effort::Full);
    }
  }
  // Each further overflow makes the request more urgent.
  ask_for_code(thread, method, code.entry_pc);
  return false;
}

int32_t countdown_after_invalidation(const Method& method) {
  const int32_t least = options.UseInterpreter ? std::min(threshold(), 100) : 1;
  return least << std::min(count_of(method, Count::Recompilations), 12U);
}

}  // namespace dewar::compiler

namespace dewar {

using namespace compiler;  // NOLINT(google-build-using-namespace)

void method_needs_attention(Thread& thread, Method& method, bool is_first_call) {
  if (method.has(kReplaced)) return;  // Just now, at the poll on entry.
  if (!may_compile(method)) return store_release(method.countdown, Method::kNotCounting);
  if (continue_warm_up(thread, method, threshold())) return;
  // Each further expiry makes the request more urgent.
  store_release(method.countdown, threshold());
  if (is_first_call && options.UseInterpreter) return;
  // Calls keep coming, so the method's loops will get to compiled code by its entry.
  clear(method, Count::LoopSamples);
  ask_for_code(thread, method, kMethodEntry);
  if (options.StressDeopt && compilation_count() % 8 == 0) invalidate_newest_frame(thread);
}

uintptr_t loop_needs_attention(Thread& thread, Method& method, uint32_t pc) {
  const int32_t countdown = load_relaxed(method.countdown);
  if (countdown == Method::kNotCounting) return 0;
  if (countdown > 1) store_relaxed(method.countdown, std::max(1, countdown - kCallsPerLoopSample));
  if (!options.UseOnStackReplacement) return 0;
  const auto current_code = [&] { return has_trait(method, kHasReplacement) ? find_code(method, pc) : nullptr; };
  const CompiledCode* code = current_code();
  if (code == nullptr && warm_up_loop(thread, method, pc, count_of(method, Count::LoopSamples))) code = current_code();
  // Half as many samples again as run the countdown out.
  const auto enough = static_cast<uint32_t>(std::clamp(threshold() / kCallsPerLoopSample * 3 / 2, 1, int{UINT8_MAX}));
  if (code == nullptr && increment(method, Count::LoopSamples) >= enough && may_compile(method)) {
    clear(method, Count::LoopSamples);
    want_stored_loop(method, pc);
    ask_for_code(thread, method, pc);
    code = current_code();
  }
  if (code == nullptr) return 0;
  const uintptr_t lowest = address_of(__builtin_frame_address(0)) - code->frame_bytes - kReplacementStackBytes;
  return lowest > thread.true_native_limit ? code->start : 0;
}

}  // namespace dewar
