// The table of docs/collectors.md.
#include "gc/composition.h"

#include <sys/resource.h>

#include <algorithm>

#include "base/format.h"
#include "base/option_table.h"
#include "base/options.h"
#include "base/system.h"

namespace dewar::gc {
namespace {

struct Choice {
  std::string_view name;
  const bool& is_chosen;
  Family family;
};

// An option that only picks one generation's collector comes after those that it may accompany.
const Choice* find_choice(std::string& conflict) {
  static const Choice kChoices[] = {
      {"UseSerialGC", options.UseSerialGC, Family::Serial},
      {"UseParallelGC", options.UseParallelGC, Family::Parallel},
      {"UseConcMarkSweepGC", options.UseConcMarkSweepGC, Family::ConcurrentMarkSweep},
      {"UseG1GC", options.UseG1GC, Family::GarbageFirst},
      {"UseParNewGC", options.UseParNewGC, Family::ParNew},
      {"UseParallelOldGC", options.UseParallelOldGC, Family::Parallel},
  };
  const Choice* first = nullptr;
  for (const Choice& choice : kChoices) {
    if (!choice.is_chosen) continue;
    if (first == nullptr) first = &choice;
    const bool is_part = first->family == Family::ConcurrentMarkSweep && choice.family == Family::ParNew;
    if (choice.family != first->family && !is_part && conflict.empty()) {
      conflict = format("Conflicting collector options: -XX:+{} and -XX:+{}", first->name, choice.name);
    }
  }
  return first;
}

size_t parallel_threads() {
  constexpr int kAllUpTo = 8;
  if (options.ParallelGCThreads != 0) return options.ParallelGCThreads;
  const int processors = available_processors();
  return processors <= kAllUpTo ? processors : kAllUpTo + ((processors - kAllUpTo) * 5 / 8);
}

bool is_on_unless_refused(const bool& option) { return option || !is_option_given(&option); }

// Cycles need a processor to run on, and several times the address space.
Family default_family(bool has_spare_processor) {
  rlimit address_space{};
  const bool is_cramped = getrlimit(RLIMIT_AS, &address_space) == 0 && address_space.rlim_cur != RLIM_INFINITY;
  const bool has_cycles = has_spare_processor && !is_cramped && is_on_unless_refused(options.UseConcMarkSweepGC);
  return has_cycles ? Family::ConcurrentMarkSweep : Family::Serial;
}

}  // namespace

std::expected<Composition, std::string> choose_composition() {
  std::string conflict;
  const Choice* choice = find_choice(conflict);
  if (!conflict.empty()) return std::unexpected(conflict);
  // A snapshot's objects must lie side by side, and its process must stay on one thread.
  const bool is_dumping = !options.DumpSnapshot.empty();
  if (is_dumping) choice = nullptr;
  const bool has_spare_processor = available_processors() > 1 && !is_dumping;
  Composition chosen{.family = choice != nullptr ? choice->family : default_family(has_spare_processor),
                     .is_named = choice != nullptr,
                     .has_spare_processor = has_spare_processor,
                     .has_fixed_workers = options.ParallelGCThreads != 0};

  const Family family = chosen.family;
  const bool has_cycles = family == Family::ConcurrentMarkSweep || family == Family::GarbageFirst;
  options.UseSerialGC = family == Family::Serial;
  options.UseParallelGC = family == Family::Parallel;
  options.UseParallelOldGC = options.UseParallelGC && is_on_unless_refused(options.UseParallelOldGC);
  options.UseConcMarkSweepGC = family == Family::ConcurrentMarkSweep;
  options.UseParNewGC =
      family == Family::ParNew || (options.UseConcMarkSweepGC && is_on_unless_refused(options.UseParNewGC));
  options.UseG1GC = family == Family::GarbageFirst;
  if (family == Family::Serial) return chosen;

  const size_t threads = parallel_threads();
  if (has_cycles && options.ParallelGCThreads != 0 && options.ConcGCThreads > options.ParallelGCThreads) {
    return std::unexpected(format("-XX:ConcGCThreads={} must not be greater than -XX:ParallelGCThreads={}",
                                  options.ConcGCThreads, options.ParallelGCThreads));
  }
  options.ParallelGCThreads = static_cast<int64_t>(threads);
  if (has_cycles && options.ConcGCThreads == 0)
    options.ConcGCThreads = std::max<int64_t>((options.ParallelGCThreads + 2) / 4, 1);
  chosen.young_workers = family != Family::ConcurrentMarkSweep || options.UseParNewGC ? threads : 1;
  chosen.full_workers = options.UseParallelOldGC || family == Family::GarbageFirst || !chosen.is_named ? threads : 1;
  chosen.concurrent_workers = has_cycles ? options.ConcGCThreads : 0;
  return chosen;
}

Names Composition::names() const {
  if (family == Family::GarbageFirst) {
    return {"G1", "G1 Young Generation", "G1 Old Generation", "G1 Eden Space", "G1 Survivor Space", "G1 Old Gen"};
  }
  if (family == Family::Parallel) {
    const std::string_view old = options.UseParallelOldGC ? "ParOldGen" : "PSOldGen";
    return {"Parallel",          "PS Scavenge",
            "PS MarkSweep",      "PS Eden Space",
            "PS Survivor Space", "PS Old Gen",
            "PSYoungGen",        old,
            "PSYoungGen",        old};
  }
  Names names{"Serial",      "Copy",   "MarkSweepCompact", "Eden Space",         "Survivor Space",
              "Tenured Gen", "DefNew", "Tenured",          "def new generation", "tenured generation"};
  if (options.UseParNewGC) {
    names.title = names.young_collector = names.young_in_log = "ParNew";
    names.eden_pool = "Par Eden Space";
    names.survivor_pool = "Par Survivor Space";
    names.young_in_summary = "par new generation";
  }
  if (family == Family::ConcurrentMarkSweep) {
    names.title = "Concurrent Mark Sweep";
    names.old_collector = "ConcurrentMarkSweep";
    names.old_pool = "CMS Old Gen";
    names.old_in_log = "CMS";
    names.old_in_summary = "concurrent mark-sweep generation";
  }
  return names;
}

}  // namespace dewar::gc
