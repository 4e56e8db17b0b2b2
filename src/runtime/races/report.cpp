// Says what raced: once for each field, and for array elements at most once for each pair of source lines.
#include <algorithm>
#include <set>

#include "base/format.h"
#include "base/options.h"
#include "base/system.h"
#include "runtime/objects/backtrace.h"
#include "runtime/races/accesses.h"

namespace dewar::races {
namespace {

Path path_in(Stamp access) { return access.detail() & ~kWrote; }

std::string describe(const Probe& probe) {
  return probe.is_loaded() ? describe_frame({probe.method, probe.bytecode_index, false}) : "<an unloaded class>";
}

std::string describe(Stamp access, std::string_view read, std::string_view write) {
  std::string text =
      format("  {} by thread \"{}\"\n", (access.detail() & kWrote) != 0 ? write : read, name_of_thread_at(access));
  int64_t depth = 0;
  for (const ProbeNumber number : probes_on(path_in(access))) {
    if (number == 0 || (options.MaxJavaStackTraceDepth != 0 && depth == options.MaxJavaStackTraceDepth)) {
      return text + "\t...\n";
    }
    const Probe& probe = probe_table[number];
    if (probe.is_loaded() && is_hidden_frame(*probe.method) && !options.ShowHiddenFrames) continue;
    text += format("\tat {}\n", describe(probe));
    ++depth;
  }
  return text;
}

bool is_new(std::string key) {
  static Mutex lock;
  static auto& reported = *new std::set<std::string>;
  const Locked locked(lock);
  return reported.insert(std::move(key)).second;
}

}  // namespace

void report_race(const Access& access, Stamp present, Stamp earlier) {
  Probe& probe = probe_table[access.probe];
  // It would only find the same again, and threads that fight over a cell are slow.
  store_relaxed(probe.effect, ProbeEffect::None);
  if (has_run_out_of_probes()) return;  // Some synchronisation goes unseen.
  std::string subject;
  std::string key;
  if (const Field* field = probe.field) {
    subject = format("{}.{}", external_name(*field->holder), field->name());
    key = format("{} {}", subject, field->holder->defined_at);
  } else {
    const Class* element = access.object->klass();
    for (; element->is_array(); element = element->component) subject += "[]";
    subject = format("{}{} element {}", external_name(*element), subject,
                     (access.offset - Array::kDataOffset) >> probe.element_shift);
    const std::string here = describe(probe);
    const std::string there = describe(probe_table[probes_on(path_in(earlier)).front()]);
    key = std::min(here, there) + std::max(here, there);
  }
  if (!is_new(std::move(key))) return;
  write_error(format("Data race on {}\n{}{}", subject, describe(present, "Read", "Write"),
                     describe(earlier, "Earlier read", "Earlier write")));
}

}  // namespace dewar::races
