// Tools parse these lines by their words and punctuation, so neither may change.
#include "gc/pause_log.h"

#include <sys/resource.h>
#include <unistd.h>

#include "base/calendar.h"
#include "base/log.h"
#include "base/log_options.h"
#include "base/log_output.h"
#include "base/options.h"
#include "base/process_hooks.h"
#include "base/system.h"
#include "base/text.h"

namespace dewar::gc {
namespace {

double seconds(int64_t nanoseconds) { return static_cast<double>(nanoseconds) / 1e9; }
double milliseconds(int64_t nanoseconds) { return static_cast<double>(nanoseconds) / 1e6; }

// These take PauseLog's private types.
std::string change(const auto& before, const auto& after) {
  return format("{}K->{}K({}K)", before.used / kKiB, after.used / kKiB, after.capacity / kKiB);
}
std::string state(const auto& amount) { return format("{}K({}K)", amount.used / kKiB, amount.capacity / kKiB); }

std::string classic_times(const auto& before, const auto& after) {
  if (!options.PrintGCDetails) return "";
  return format(" [Times: user={:.2f} sys={:.2f}, real={:.2f} secs] ", seconds(after.busy.user - before.busy.user),
                seconds(after.busy.system - before.busy.system), seconds(after.time - before.time));
}

std::string in_fitting_unit(size_t bytes) {
  if (bytes < 10 * kKiB) return format("{}.0B", bytes);
  const bool is_small = bytes < 10 * kMiB;
  return format("{:.1f}{}", static_cast<double>(bytes) / (is_small ? kKiB : kMiB), is_small ? 'K' : 'M');
}

std::string in_exact_unit(size_t bytes) {
  std::string_view units = "BKMG";
  for (; bytes % kKiB == 0 && units.size() > 1; bytes /= kKiB) units.remove_prefix(1);
  return format("{}{}", bytes, units.front());
}

std::string bounds(const Space& space, size_t capacity) {
  return format("[{:#018x}, {:#018x}, {:#018x})", space.start(), space.top(), space.start() + capacity);
}

std::string space_line(std::string_view name, const Space& space, size_t used, size_t capacity) {
  return format("  {} space {}K, {:3}% used {}\n", name, capacity / kKiB, 100 * used / std::max<size_t>(capacity, 1),
                bounds(space, capacity));
}

}  // namespace

ProcessTime process_time() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  const auto nanoseconds = [](timeval time) { return (time.tv_sec * 1'000'000'000) + (time.tv_usec * 1000); };
  return {nanoseconds(usage.ru_utime), nanoseconds(usage.ru_stime)};
}

std::expected<void, std::string> PauseLog::open() {
  LOG(Info, Gc, "Using {}", names_.title);
  if (options.UseG1GC) LOG(Info, GcInit, "Heap Region Size: {}", in_exact_unit(options.G1HeapRegionSize));
  LOG(Info, GcInit, "Heap Initial Capacity: {}", in_exact_unit(options.InitialHeapSize));
  LOG(Info, GcInit, "Heap Max Capacity: {}", in_exact_unit(options.MaxHeapSize));
  if (!options.GCLogFile.empty()) {
    const auto descriptor = open_plain_log(options.GCLogFile);
    if (!descriptor) return std::unexpected(descriptor.error());
    classic_descriptor_ = *descriptor;
    options.PrintGCTimeStamps = true;
  } else if (wants_classic_gc_log() &&
             (options.PrintGC || options.PrintGCDetails || options.PrintTenuringDistribution)) {
    classic_descriptor_ = STDOUT_FILENO;
  }
  return {};
}

bool PauseLog::is_wanted() const {
  constexpr LogTag kTags[] = {LogTag::Gc,    LogTag::GcStart, LogTag::GcHeap,
                              LogTag::GcCpu, LogTag::GcAge,   LogTag::GcPromotion};
  return classic_descriptor_ >= 0 ||
         std::ranges::any_of(kTags, [](LogTag tag) { return is_logged(LogLevel::Info, tag); });
}

PauseLog::Moment PauseLog::now() const {
  const auto amount = [&](Pool pool) { return Amount{collector_.pool(pool).used, collector_.pool(pool).committed}; };
  Moment moment{.eden = amount(kEdenPool),
                .survivors = amount(kSurvivorPool),
                .old = amount(kOldPool),
                .heap = {collector_.used(), collector_.committed()},
                .humongous = collector_.humongous_bytes(),
                .time = monotonic_nanoseconds(),
                .busy = process_time()};
  moment.young = {moment.eden.used + moment.survivors.used, moment.eden.capacity + moment.survivors.capacity};
  if (options.PrintGCDateStamps) moment.stamps = iso_time(false) + ": ";
  if (options.PrintGCTimeStamps) moment.stamps += format("{:.3f}: ", seconds(uptime_nanoseconds()));
  return moment;
}

std::string_view PauseLog::describe_cause(const Pause& pause) const {
  const bool has_regions = is_family(Family::GarbageFirst);
  switch (pause.cause) {
    case CollectionCause::Allocation:
      if (!has_regions) return "Allocation Failure";
      if (pause.is_full()) return "G1 Compaction Pause";
      return pause.waiting >= collector_.pretenured_size() ? "G1 Humongous Allocation" : "G1 Evacuation Pause";
    case CollectionCause::Explicit: return "System.gc()";
    case CollectionCause::Tool: return pause.stated_cause;
    case CollectionCause::MetadataThreshold: return "Metadata GC Threshold";
    case CollectionCause::MetadataExhausted: return "Metadata GC Clear Soft References";
    case CollectionCause::Stress: return "Stress";
    case CollectionCause::Remark: return has_regions ? "No GC" : "CMS Final Remark";
    case CollectionCause::Idle: return has_regions ? "G1 Periodic Collection" : "Ergonomics";
  }
  fatal("unknown cause of collection");
}

std::string PauseLog::title_of(const Pause& pause) const {
  if (pause.kind == Collection::InitialMark) return "Pause Initial Mark";
  if (pause.kind == Collection::Remark) return "Pause Remark";
  if (pause.is_full()) return format("Pause Full ({})", describe_cause(pause));
  if (!is_family(Family::GarbageFirst)) return format("Pause Young ({})", describe_cause(pause));
  const std::string_view kind = pause.is_mixed ? "Mixed" : pause.starts_cycle ? "Concurrent Start" : "Normal";
  return format("Pause Young ({}) ({})", kind, describe_cause(pause));
}

// Lines, each ending in a line break.
std::string PauseLog::age_table(const Survival& survival, bool is_classic) const {
  std::string table = format("Desired survivor size {} bytes, new threshold {} (max {}{})\n",
                             collector_.sizing().desired_survivor_bytes(), collector_.sizing().tenuring_threshold(),
                             is_classic ? "" : "threshold ", options.MaxTenuringThreshold);
  size_t total = 0;
  for (uint32_t age = 0; age < Survival::kAges; ++age) {
    total += survival.kept[age];
    if (survival.kept[age] != 0)
      table += format("- age {:3}: {:10} bytes, {:10} total\n", age + 1, survival.kept[age], total);
  }
  return table;
}

void PauseLog::pause_starts(const Pause& pause) {
  if (!is_wanted()) return;
  if (pause.kind == Collection::InitialMark) cycle_id_ = next_id_++;
  const bool ends_marking = pause.kind == Collection::Remark || pause.cause == CollectionCause::Remark;
  if (pause.abandons_cycle || ends_marking) phase_ends();
  id_ = pause.kind == Collection::InitialMark || pause.kind == Collection::Remark ? cycle_id_ : next_id_++;
  before_ = now();
  LOG(Info, GcStart, "GC({}) {}", id_, title_of(pause));
}

void PauseLog::pause_ends(const Pause& pause) {
  if (!is_wanted()) return;
  const Moment after = now();
  const bool has_regions = is_family(Family::GarbageFirst);
  write_unified(pause, after);
  if (classic_descriptor_ >= 0) {
    write_classic(before_.stamps + (has_regions ? classic_text_for_regions(pause, after) : classic_text(pause, after)) +
                  '\n');
  }
  if (has_regions && pause.starts_cycle) {
    cycle_id_ = next_id_++;
    cycle_start_ = after.time;
    LOG(Info, Gc, "GC({}) Concurrent Mark Cycle", cycle_id_);
  }
  if (!pause.followed_by && phase_ != collector_.phase()) phase_starts(collector_.phase());
}

void PauseLog::write_unified(const Pause& pause, const Moment& after) const {
  if (pause.kind == Collection::Young && is_logged(LogLevel::Debug, LogTag::GcAge)) {
    const std::string table = age_table(pause.survival, false);
    for (std::string_view lines = table; !lines.empty();) {
      const LogLevel level = lines.starts_with('-') ? LogLevel::Trace : LogLevel::Debug;
      write_log(level, LogTag::GcAge, format("GC({}) {}", id_, take_until(lines, '\n')));
    }
  }
  const size_t region = collector_.limits().region_size;
  if (pause.exhausted_to_space() && region != 0) LOG(Info, Gc, "GC({}) To-space exhausted", id_);
  if (pause.promotion_failed && region == 0) LOG(Info, GcPromotion, "GC({}) Promotion failed", id_);
  if (pause.abandons_cycle && region == 0 && pause.cause == CollectionCause::Allocation) {
    LOG(Info, GcPromotion, "GC({}) Concurrent mode failure", id_);
  }
  if ((pause.kind == Collection::Young || pause.is_full()) && region != 0) {
    const auto count = [&](size_t bytes) { return align_up(bytes, region) / region; };
    LOG(Info, GcHeap, "GC({}) Eden regions: {}->{}({})", id_, count(before_.eden.used), count(after.eden.used),
        count(after.eden.capacity));
    LOG(Info, GcHeap, "GC({}) Survivor regions: {}->{}({})", id_, count(before_.survivors.used),
        count(after.survivors.used), count(after.survivors.capacity));
    LOG(Info, GcHeap, "GC({}) Old regions: {}->{}", id_, count(before_.old.used - before_.humongous),
        count(after.old.used - after.humongous));
    LOG(Info, GcHeap, "GC({}) Humongous regions: {}->{}", id_, count(before_.humongous), count(after.humongous));
  } else if (pause.kind == Collection::Young || pause.is_full()) {
    const auto both = [](const Amount& from, const Amount& to) { return state(from) + "->" + state(to); };
    LOG(Info, GcHeap, "GC({}) {}: {} Eden: {} From: {}", id_, names_.young_in_log, both(before_.young, after.young),
        both(before_.eden, after.eden), both(before_.survivors, after.survivors));
    LOG(Info, GcHeap, "GC({}) {}: {}", id_, names_.old_in_log, both(before_.old, after.old));
  }
  LOG(Info, Gc, "GC({}) {} {}M->{}M({}M) {:.3f}ms", id_, title_of(pause), before_.heap.used / kMiB,
      after.heap.used / kMiB, after.heap.capacity / kMiB, milliseconds(pause.time.nanoseconds()));
  LOG(Info, GcCpu, "GC({}) User={:.2f}s Sys={:.2f}s Real={:.2f}s", id_, seconds(after.busy.user - before_.busy.user),
      seconds(after.busy.system - before_.busy.system), seconds(pause.time.nanoseconds()));
}

std::string PauseLog::classic_text(const Pause& pause, const Moment& after) const {
  const std::string took = format(", {:.7f} secs]", seconds(pause.time.nanoseconds()));
  const std::string ending = took + classic_times(before_, after);
  if (pause.kind == Collection::InitialMark || pause.kind == Collection::Remark) {
    const bool is_first = pause.kind == Collection::InitialMark;
    const std::string old = format("[1 CMS-{}: {}]", is_first ? "initial-mark" : "remark", state(after.old));
    return format("[GC (CMS {}) {} {}{}", is_first ? "Initial Mark" : "Final Remark", options.PrintGCDetails ? old : "",
                  state(after.heap), ending);
  }

  const bool lists_ages = options.PrintTenuringDistribution && !pause.is_full();
  const std::string ages = lists_ages ? '\n' + age_table(pause.survival, true) : "";
  std::string text = format("[{} ({}) ", pause.is_full() ? "Full GC" : "GC", describe_cause(pause));
  if (!options.PrintGCDetails) {
    text += pause.promotion_failed ? "--" : "";
    text += ages;
  } else if (is_family(Family::Parallel)) {
    text += format("{}{}[{}: {}]", ages, pause.promotion_failed ? "--" : "", names_.young_in_log,
                   change(before_.young, after.young));
    if (pause.is_full()) text += format(" [{}: {}]", names_.old_in_log, change(before_.old, after.old));
  } else if (pause.is_full()) {
    const std::string_view how = pause.cause == CollectionCause::Allocation ? "failure" : "interrupted";
    text +=
        format("{}[{}{}: {}{}", before_.stamps, names_.old_in_log,
               pause.abandons_cycle ? format(" (concurrent mode {})", how) : "", change(before_.old, after.old), took);
  } else {
    text += format("{}[{}{}{}: {}{}", before_.stamps, names_.young_in_log,
                   pause.promotion_failed ? " (promotion failed)" : "", ages, change(before_.young, after.young), took);
  }
  return format("{} {}{}", text, change(before_.heap, after.heap), ending);
}

std::string PauseLog::classic_text_for_regions(const Pause& pause, const Moment& after) const {
  const std::string took = format(", {:.7f} secs]", seconds(pause.time.nanoseconds()));
  const std::string times = options.PrintGCDetails ? '\n' + classic_times(before_, after) : "";
  if (pause.kind == Collection::Remark) return "[GC remark" + took + times;

  std::string text = pause.is_full()
                         ? format("[Full GC ({}) ", describe_cause(pause))
                         : format("[GC pause ({}) ({})", describe_cause(pause), pause.is_mixed ? "mixed" : "young");
  if (pause.starts_cycle) text += " (initial-mark)";
  if (options.PrintTenuringDistribution && !pause.is_full()) text += '\n' + age_table(pause.survival, true);
  if (pause.exhausted_to_space()) text += options.PrintGCDetails ? " (to-space exhausted)" : "--";
  if (pause.is_full() || !options.PrintGCDetails) text += ' ' + change(before_.heap, after.heap);
  text += took;
  if (!options.PrintGCDetails) return text;
  const auto both = [](const Amount& from, const Amount& to) {
    return format("{}({})->{}({})", in_fitting_unit(from.used), in_fitting_unit(from.capacity),
                  in_fitting_unit(to.used), in_fitting_unit(to.capacity));
  };
  return format("{}\n   [Eden: {} Survivors: {}->{} Heap: {}]{}", text, both(before_.eden, after.eden),
                in_fitting_unit(before_.survivors.used), in_fitting_unit(after.survivors.used),
                both(before_.heap, after.heap), times);
}

void PauseLog::write_classic(std::string_view text) const {
  if (classic_descriptor_ >= 0) write_message(classic_descriptor_, text);
}

void PauseLog::phase_starts(Phase phase) {
  phase_ = phase;
  phase_start_ = now();
  const bool is_marking = phase == Phase::Marking;
  if (is_family(Family::GarbageFirst)) {
    write_classic(format("{}[GC concurrent-{}-start]\n", phase_start_.stamps, is_marking ? "mark" : "cleanup"));
    return;
  }
  LOG(Info, Gc, "GC({}) Concurrent {}", cycle_id_, is_marking ? "Mark" : "Sweep");
  if (options.PrintGCDetails) {
    write_classic(format("{}[CMS-concurrent-{}-start]\n", phase_start_.stamps, is_marking ? "mark" : "sweep"));
  }
}

void PauseLog::phase_ends() {
  if (phase_ == Phase::Idle) return;
  const bool was_marking = std::exchange(phase_, Phase::Idle) == Phase::Marking;
  const Moment end = now();
  const int64_t took = end.time - phase_start_.time;
  if (is_family(Family::GarbageFirst)) {
    write_classic(
        format("{}[GC concurrent-{}-end, {:.7f} secs]\n", end.stamps, was_marking ? "mark" : "cleanup", seconds(took)));
    return;
  }
  LOG(Info, Gc, "GC({}) Concurrent {} {:.3f}ms", cycle_id_, was_marking ? "Mark" : "Sweep", milliseconds(took));
  if (options.PrintGCDetails) {
    write_classic(format("{0}[CMS-concurrent-{1}: {2:.3f}/{2:.3f} secs]{3}\n", end.stamps,
                         was_marking ? "mark" : "sweep", seconds(took), classic_times(phase_start_, end)));
  }
}

void PauseLog::sweep_ends() {
  if (!is_wanted()) return;
  phase_ends();
  if (is_family(Family::GarbageFirst)) {
    LOG(Info, Gc, "GC({}) Concurrent Mark Cycle {:.3f}ms", cycle_id_,
        milliseconds(monotonic_nanoseconds() - cycle_start_));
  }
}

void PauseLog::summarize() const {
  if (!options.PrintGCDetails && !is_logged(LogLevel::Info, LogTag::GcExit)) return;
  const Moment end = now();
  Generations& spaces = collector_.spaces();
  const auto heading = [](std::string_view name, const Amount& amount, const Space& space) {
    return format(" {:<20} total {}K, used {}K {}\n", name, amount.capacity / kKiB, amount.used / kKiB,
                  bounds(space, amount.capacity));
  };
  std::string text = "Heap\n";
  if (const size_t region = collector_.limits().region_size) {
    const auto count = [&](size_t bytes) { return align_up(bytes, region) / region; };
    text += heading("garbage-first heap", end.heap, spaces.old);
    text += format("  region size {}K, {} young ({}K), {} survivors ({}K)\n", region / kKiB, count(end.young.used),
                   end.young.used / kKiB, count(end.survivors.used), end.survivors.used / kKiB);
  } else {
    text += heading(names_.young_in_summary, end.young, spaces.eden);
    text += space_line("eden", spaces.eden, end.eden.used, end.eden.capacity);
    text += space_line("from", spaces.survivors(), end.survivors.used, end.survivors.capacity);
    text += space_line("to  ", spaces.empty_survivors(), 0, end.survivors.capacity);
    text += heading(names_.old_in_summary, end.old, spaces.old);
    if (!is_family(Family::ConcurrentMarkSweep)) {
      text += space_line(is_family(Family::Parallel) ? "object" : " the", spaces.old, end.old.used, end.old.capacity);
    }
  }
  if (options.PrintGCDetails) write_classic(text);
  for (std::string_view lines = text; !lines.empty();) {
    const std::string_view line = take_until(lines, '\n');
    LOG(Info, GcExit, "{}", line);
  }
}

}  // namespace dewar::gc
