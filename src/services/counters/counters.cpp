// The counters, under the names that tools look for. Nothing else in the VM knows of them: they are only sampled.
// jstat prints "-" for one that is missing.
#include "services/counters/counters.h"

#include <algorithm>
#include <array>

#include "base/arguments.h"
#include "base/options.h"
#include "base/system.h"
#include "compiler/compiler.h"
#include "runtime/classes/loaders.h"
#include "runtime/threads/details.h"
#include "runtime/threads/java_threads.h"
#include "services/collection_history.h"
#include "services/counters/counter_file.h"
#include "services/identity.h"
#include "services/memory_pools.h"

namespace dewar {
namespace {

using enum Counter::Units;
using enum Counter::Change;

constexpr Counter::Units kBytes = Counter::Units::Bytes;

class Sample {
 public:
  Sample() {
    add_identity();
    add_memory();
    add_collectors();
    add_activity();
  }

  [[nodiscard]] std::span<const Counter> counters() const { return counters_; }

 private:
  void add(std::string_view group, std::string_view name, Counter::Units units, Counter::Change change, int64_t value) {
    counters_.push_back({group, name, units, change, value});
  }
  void add_text(std::string_view name, std::string_view text, Counter::Change change = Never) {
    counters_.push_back({"", name, Text, change, 0, text});
  }

  void add_identity() {
    static const std::string& version = *new std::string(vm_version());
    static const std::string& arguments = *new std::string(joined_vm_arguments());
    add_text("sun.rt.javaCommand", given_property("sun.java.command"));
    add_text("sun.rt.jvmCapabilities", options.DisableAttachMechanism ? "00" : "10");
    add_text("java.rt.vmArgs", arguments);
    add_text("java.rt.vmFlags", "");
    add_text("java.property.java.vm.name", kVmName);
    add_text("java.property.java.vm.vendor", kVmVendor);
    add_text("java.property.java.vm.version", version);
    add_text("java.property.java.vm.info", execution_mode());
    add_text("java.property.java.class.path", given_property("java.class.path"));
    add("sun.rt.", "createVmBeginTime", None, Never, start_time_milliseconds());
    add("sun.os.hrt.", "frequency", Hertz, Never, 1'000'000'000);
    add("sun.os.hrt.", "ticks", Ticks, Rises, uptime_nanoseconds());
  }

  void add_space(std::string_view group, const MemoryUsage& usage) {
    add(group, "minCapacity", kBytes, Never, usage.initial);
    add(group, "maxCapacity", kBytes, Varies, std::max(usage.maximum, usage.committed));
    add(group, "capacity", kBytes, Varies, usage.committed);
    add(group, "used", kBytes, Varies, usage.used);
  }

  // The survivors are one pool, which shows as the second of jstat's two spaces.
  void add_memory() {
    std::array<MemoryUsage, static_cast<size_t>(PoolKind::Count)> totals{};
    MemoryUsage young{};
    for (const MemoryPool& pool : memory_pools()) {
      totals[static_cast<size_t>(pool.kind)] += pool.current;
      if (pool.is_young()) young += pool.current;
    }
    const auto total = [&](PoolKind kind) { return totals[static_cast<size_t>(kind)]; };
    add_space("sun.gc.generation.0.", young);
    add_space("sun.gc.generation.0.space.0.", total(PoolKind::Eden));
    add_space("sun.gc.generation.0.space.1.", {});
    add_space("sun.gc.generation.0.space.2.", total(PoolKind::Survivor));
    add_space("sun.gc.generation.1.", total(PoolKind::Old));
    add_space("sun.gc.generation.1.space.0.", total(PoolKind::Old));
    add_space("sun.gc.metaspace.", total(PoolKind::Metadata));
  }

  // jstat's three are young, full and concurrent.
  void add_collectors() {
    constexpr std::string_view kGroups[] = {"sun.gc.collector.0.", "sun.gc.collector.1.", "sun.gc.collector.2."};
    for (size_t index = 0; const std::string_view group : kGroups) {
      const CollectorUsage collector =
          index < heap::collector_count() ? heap::collector_usage(index++) : heap::cycle_usage();
      if (collector.name.empty()) continue;
      add(group, "invocations", Events, Rises, static_cast<int64_t>(collector.collections));
      add(group, "time", Ticks, Rises, collector.total_nanoseconds);
    }
    add_text("sun.gc.lastCause", last_collection_cause(), Varies);
    add_text("sun.gc.cause", "No GC");  // No sample is taken during a pause.
    add("sun.gc.policy.", "maxTenuringThreshold", None, Never, options.MaxTenuringThreshold);
  }

  // Classes from the snapshot or the cache count like any others.
  void add_activity() {
    add("java.cls.", "loadedClasses", Events, Rises, static_cast<int64_t>(loaded_class_total()));
    add("java.cls.", "unloadedClasses", Events, Rises, static_cast<int64_t>(unloaded_class_total()));
    add("sun.cls.", "loadedBytes", kBytes, Varies, static_cast<int64_t>(metadata_bytes()));
    add("java.cls.", "sharedLoadedClasses", Events, Never, 0);
    add("java.cls.", "sharedUnloadedClasses", Events, Never, 0);
    add("sun.cls.", "sharedLoadedBytes", kBytes, Never, 0);
    const CompilerUsage compiler = compiler_usage();
    add("sun.ci.", "totalCompiles", Events, Rises, static_cast<int64_t>(compiler.compilations));
    add("java.ci.", "totalTime", Ticks, Rises, compiler.total_nanoseconds);
    const ThreadCounts threads = thread_counts();
    add("java.threads.", "started", Events, Rises, threads.started);
    add("java.threads.", "live", None, Varies, threads.live);
    add("java.threads.", "livePeak", None, Varies, threads.peak);
    add("java.threads.", "daemon", None, Varies, threads.daemons);
  }

  std::vector<Counter> counters_;
};

}  // namespace

bool publish_counters(Thread& thread) {
  if (!options.UsePerfData || options.PerfDisableSharedMem) return false;
  const Sample sample;
  const BlockedRegion blocked(thread);
  return write_counter_file(sample.counters());
}

}  // namespace dewar
