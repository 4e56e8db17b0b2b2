// Stored code that cannot be installed yet is tried again whenever the number of calls has doubled.
#include "compiler/stored/warm_up.h"

#include <algorithm>
#include <bit>

#include "base/arguments.h"
#include "base/log.h"
#include "base/options.h"
#include "compiler/code/compiled_code.h"
#include "compiler/history.h"
#include "compiler/listing.h"
#include "compiler/stored/notes.h"
#include "compiler/stored/replay.h"
#include "compiler/stored_code.h"
#include "runtime/classes/instrumentation.h"

namespace dewar::compiler {
namespace {

// Installing code costs about as much as interpreting a few calls; but compiling it, once, as much as a thousand.
constexpr uint32_t kWarmCalls = 32;
// Code that has waited this long is worth compiling again, to rely on less.
constexpr uint32_t kPatienceCalls = 4 * kWarmCalls;
// Quick code gets hot this often before it is profiled, if full code is to come, or if profiling has been in vain.
constexpr uint8_t kPatienceOverflows = 16;
constexpr uint8_t kSurprisesPerRevision = 8;
// After this many, nothing that the writer does seems to help.
constexpr uint32_t kMostRevisions = 12;

size_t wanted_count = 0;

void become_warm(MethodNotes& notes) {
  if (notes.warm == 0) notes.warm = current_moment();
  if (notes.first_call == 0) notes.first_call = notes.warm;
}

void want(Method& method, uint32_t entry_pc, Effort effort) {
  MethodNotes& notes = notes_of(method);
  const bool is_loop = entry_pc != kMethodEntry;
  const uint8_t wish = (effort == Effort::Quick ? kQuickEntry : kFullEntry) << (is_loop ? 1 : 0);
  if ((notes.wishes & wish) != 0 || stored_for(method).revisions >= kMostRevisions) return;
  become_warm(notes);
  if (is_loop) (wish == kQuickLoop ? notes.quick_loop_pc : notes.full_loop_pc) = entry_pc;
  notes.wishes |= wish;
  fetch_add(wanted_count, 1);
  LOG(Debug, Cache, "{}: {} code wanted for the next run", title_of(method, entry_pc), name_of(effort));
}

// NotYet if any version may still fit.
ReplayOutcome try_versions(Thread& thread, Method& method, MethodNotes& notes, uint32_t entry_pc, Effort effort) {
  const StoredMethod stored = stored_for(method);
  ReplayOutcome best = ReplayOutcome::Refused;
  for (uint32_t number = 0; number < stored.version_count && thread.pending_exception == nullptr; ++number) {
    const uint8_t bit = 1 << number;
    const VersionReader version(stored.versions[number]);
    if (((notes.installed | notes.refused) & bit) != 0 || version.entry_pc != entry_pc || version.effort != effort ||
        version.context != compilation_context())
      continue;
    const ReplayOutcome outcome = replay(thread, method, stored.versions[number]);
    if (outcome == ReplayOutcome::Refused) notes.refused |= bit;
    if (outcome == ReplayOutcome::Installed) {
      notes.installed |= bit;
      notes.overflows = 0;
      become_warm(notes);
      return outcome;
    }
    best = std::min(best, outcome);
  }
  return best;
}

}  // namespace

bool continue_warm_up(Thread& thread, Method& method, int32_t threshold) {
  if (!is_storing_code) return false;
  MethodNotes& notes = notes_of(method);
  const uint32_t calls = notes.calls;
  const uint32_t hot = std::min(threshold, int{UINT16_MAX});
  if (notes.first_call == 0) notes.first_call = current_moment();
  if (calls >= kWarmCalls) become_warm(notes);
  // Loading a class may call the method again.
  store_release(method.countdown, threshold);
  const ReplayOutcome outcome = try_versions(thread, method, notes, kMethodEntry, Effort::Quick);
  // Meanwhile an agent may have replaced the method, whose countdown must then stay at zero.
  if (outcome == ReplayOutcome::Installed || !is_storing_code) return true;
  const bool waits = outcome == ReplayOutcome::NotYet;
  if (calls >= (waits ? kPatienceCalls : kWarmCalls)) want(method, kMethodEntry, Effort::Quick);
  if (calls >= hot) return false;
  uint32_t next = calls < kWarmCalls ? kWarmCalls : hot;
  if (waits) next = std::max(2 * calls, 1U);
  next = std::min(next, hot);
  notes.calls = next;
  // The call that finds the countdown at zero is not taken off it.
  if (load_relaxed(method.compiled) == nullptr) store_release(method.countdown, static_cast<int32_t>(next - calls - 1));
  return true;
}

bool warm_up_loop(Thread& thread, Method& method, uint32_t pc, uint32_t samples) {
  if (!is_storing_code) return false;
  MethodNotes& notes = notes_of(method);
  become_warm(notes);
  if (samples == 1 && stored_for(method).version_count == 0) want(method, kMethodEntry, Effort::Quick);
  if (samples != 0 && !std::has_single_bit(samples)) return false;
  return (notes.hot != 0 && try_versions(thread, method, notes, pc, Effort::Full) == ReplayOutcome::Installed) ||
         try_versions(thread, method, notes, pc, Effort::Quick) == ReplayOutcome::Installed;
}

std::optional<bool> use_stored_full_code(Thread& thread, const CompiledCode& code) {
  if (!is_storing_code) return std::nullopt;
  Method& method = *code.method;
  MethodNotes& notes = notes_of(method);
  if (notes.hot == 0) notes.hot = current_moment();
  if (notes.overflows < UINT8_MAX) ++notes.overflows;
  if (code.effort != Effort::Quick || has_trait(method, kWantsProfile)) return std::nullopt;
  const ReplayOutcome outcome = try_versions(thread, method, notes, code.entry_pc, Effort::Full);
  if (outcome == ReplayOutcome::Installed) return true;
  const bool may_wait = outcome == ReplayOutcome::NotYet || stored_for(method).is_lukewarm;
  if (may_wait && notes.overflows < kPatienceOverflows) return false;
  want(method, code.entry_pc, Effort::Full);
  return std::nullopt;
}

void want_stored_loop(Method& method, uint32_t pc) {
  if (is_storing_code) want(method, pc, notes_of(method).hot != 0 ? Effort::Full : Effort::Quick);
}

void note_stored_deoptimization(const CompiledCode& code, Trap trap) {
  if (!is_storing_code || trap == Trap::Uninitialized || trap == Trap::Improved || code.effort == Effort::Profiling)
    return;
  if (++notes_of(*code.method).surprises == kSurprisesPerRevision) want(*code.method, code.entry_pc, code.effort);
}

}  // namespace dewar::compiler

namespace dewar {

// These options are for watching the compiler at work. A patch may move the fields that code reads without asking.
void start_keeping_code() {
  compiler::is_storing_code =
      options.UseCompiler && options.UseInterpreter && !options.StressDeopt && options.CompileOnly.empty() &&
      options.CompileExclude.empty() && options.DisablePasses.empty() && options.PrintIR.empty() &&
      options.PrintMachineCode.empty() &&
      std::ranges::count(vm_arguments.patched_modules, "java.base", &PatchedModule::module) == 0;
}

void stop_using_stored_work() {
  store_release(is_instrumented, true);
  store_release(compiler::is_storing_code, false);
}

size_t unsaved_code_weight() { return load_relaxed(compiler::wanted_count); }

}  // namespace dewar
