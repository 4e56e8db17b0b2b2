// In the writer: compiles the wanted methods afresh, from the whole run's profile, and merges them with what is stored.
// The run's own code is never stored. It knew too little, relied on too much, and may hold the program's data.
#include <algorithm>
#include <list>
#include <map>
#include <set>

#include "base/log.h"
#include "base/options.h"
#include "base/system.h"
#include "compiler/compile.h"
#include "compiler/history.h"
#include "compiler/listing.h"
#include "compiler/profile.h"
#include "compiler/stored/encoder.h"
#include "compiler/stored/notes.h"
#include "compiler/stored/secrets.h"
#include "compiler/stored/stored_profile.h"
#include "compiler/stored_code.h"
#include "runtime/classes/loaders.h"

namespace dewar::compiler {
namespace {

// The writer compiles for this long, plus as long as the program has run. The next writer gets the rest.
constexpr int64_t kLeastCompilationNanoseconds = 30'000'000;
constexpr uint32_t kDelaysBeforeCaution = 2;
constexpr float kLeastSamples = 300;  // For full code.

struct Task {
  Method* method;
  uint32_t entry_pc;
  Effort effort;
  uint32_t calls;
};

// Quick code comes first, as it gains the most for its cost.
std::vector<Task> tasks_by_worth() {
  std::vector<Task> tasks;
  for_each_class([&](Class& klass) {
    if (klass.compiler_notes == 0) return;
    for (Method& method : klass.methods) {
      const MethodNotes* notes = notes_of(klass).methods.get()[method.index()];
      if (notes == nullptr || has_trait(method, kExcluded)) continue;
      const uint32_t calls = method.compiled != nullptr
                                 ? UINT16_MAX
                                 : notes->calls - std::clamp<int32_t>(method.countdown, 0, notes->calls);
      if ((notes->wishes & kQuickEntry) != 0) tasks.push_back({&method, kMethodEntry, Effort::Quick, calls});
      if ((notes->wishes & kQuickLoop) != 0)
        tasks.push_back({&method, notes->quick_loop_pc, Effort::Quick, UINT16_MAX});
      if (has_trait(method, kStaysQuick)) continue;
      // The next run will reach the loop in the code for the entry, which then gets hot first.
      if ((notes->wishes & (kFullEntry | kFullLoop)) != 0) tasks.push_back({&method, kMethodEntry, Effort::Full, 0});
      if ((notes->wishes & kFullLoop) != 0) tasks.push_back({&method, notes->full_loop_pc, Effort::Full, 0});
    }
  });
  std::ranges::sort(tasks, std::greater(), &Task::calls);
  return tasks;
}

// A program may be edited any number of times, whereas a generated class may differ in every run.
bool was_outdated_by_edit(const MethodNotes& notes) {
  const Class* changed = notes.changed_class != 0 ? class_table()[notes.changed_class].get() : nullptr;
  return changed != nullptr && !changed->is_array() && !is_generated(*changed);
}

class Saver {
 public:
  explicit Saver(Thread& thread) : thread_(thread) {}

  void compile(const Task& task) {
    Method& method = *task.method;
    const MethodNotes& notes = notes_of(method);
    StoredMethod& stored = entry_for(method);
    if (task.effort == Effort::Full) {
      const Samples samples(method);
      stored.is_lukewarm = std::max(samples.entries(), samples.busiest()) < kLeastSamples;
      if (stored.is_lukewarm) return;
    }
    // Another load of the same class has had its turn.
    if (!compiled_.insert({&stored, task.entry_pc, task.effort}).second) return;
    if (was_outdated_by_edit(notes)) stored.revisions = stored.delays = 0;
    ++stored.revisions;
    const bool is_quick_entry = task.effort == Effort::Quick && task.entry_pc == kMethodEntry;
    if (is_quick_entry && stored_for(method).version_count != 0 && notes.installed == 0 && notes.refused == 0)
      ++stored.delays;
    if (has_private_literals(method)) {
      stored.revisions = UINT16_MAX;
      LOG(Debug, Cache, "{}: not stored, as it is generated and has numbers", qualified_name(method));
      return;
    }
    Horizon horizon{notes.first_call, notes.warm, false};
    if (is_quick_entry && stored.delays >= kDelaysBeforeCaution) horizon = {notes.first_call, notes.first_call, true};
    if (task.effort == Effort::Full) horizon = {notes.hot, notes.hot, false};
    Journal journal(method, task.effort, horizon);
    Program program(thread_, method, &journal);
    Artefact artefact{.method = &method, .entry_pc = task.entry_pc, .effort = task.effort};
    auto version = produce(thread_, program, artefact).empty() ? encode(artefact, journal) : std::nullopt;
    LOG(Debug, Cache, "{}: {} code stored in {} bytes", title_of(method, task.entry_pc), name_of(task.effort),
        version ? version->size() : 0);
    if (!version) return;
    add_version(stored, method, keep(std::move(*version)));
    for (Method* used : journal.methods()) {
      if (profiled_.insert(used).second) entry_for(*used).profile = keep(encode_profile(*used));
    }
  }

  void finish(FunctionRef<void(const Class&, Bytes)> store) {
    // About the order in which the next run will read them.
    std::map<ClassId, const ChangedClass*> by_id;
    for (const auto& [identity, changed] : classes_) by_id[changed.klass->id] = &changed;
    for (const auto& [id, each] : by_id) {
      const ChangedClass& changed = *each;
      ByteWriter directory;
      ByteWriter methods;
      directory.fixed(static_cast<uint32_t>(changed.methods.size()));
      const size_t start = sizeof(uint32_t) + (changed.methods.size() * sizeof(DirectoryEntry));
      for (const auto& [index, stored] : changed.methods) {
        directory.fixed(DirectoryEntry{index, static_cast<uint32_t>(start + methods.bytes.size())});
        stored.write(methods);
      }
      directory.raw(methods.bytes);
      store(*changed.klass, directory.bytes);
    }
  }

 private:
  struct ChangedClass {
    const Class* klass = nullptr;
    std::map<uint32_t, StoredMethod> methods;
  };

  Bytes keep(std::vector<uint8_t> bytes) { return kept_.emplace_back(std::move(bytes)); }

  StoredMethod& entry_for(const Method& method) {
    ChangedClass& changed = classes_[fingerprint_of(*method.holder).words[0]];
    if (changed.klass == nullptr) {
      changed.klass = method.holder;
      const uint8_t* stored = notes_of(*method.holder).stored;
      for (const DirectoryEntry& entry : directory_of(stored)) {
        changed.methods.emplace(entry.method_index, StoredMethod(stored + entry.offset));
      }
    }
    return changed.methods[method.index()];
  }

  // It replaces a version that this run installed and found wanting. Those that did not fit may fit another run.
  static void add_version(StoredMethod& stored, const Method& method, Bytes added) {
    const StoredMethod before = stored_for(method);
    std::vector<Bytes> versions{added};
    for (const Bytes old : std::span(stored.versions, stored.version_count)) {
      const size_t number = std::ranges::find(before.versions, old.data(), &Bytes::data) - before.versions;
      const bool was_installed = ((notes_of(method).installed >> number) & 1) != 0;
      const bool is_replaced = was_installed && VersionReader(old).entry_pc == VersionReader(added).entry_pc &&
                               VersionReader(old).effort == VersionReader(added).effort;
      if (!is_replaced && !std::ranges::equal(old, added)) versions.push_back(old);
    }
    stored.version_count = std::min(versions.size(), StoredMethod::kMostVersions);
    std::copy_n(versions.begin(), stored.version_count, stored.versions);
  }

  Thread& thread_;
  std::map<uint64_t, ChangedClass> classes_;
  std::set<std::tuple<const StoredMethod*, uint32_t, Effort>> compiled_;
  std::set<const Method*> profiled_;
  std::list<std::vector<uint8_t>> kept_;
};

}  // namespace
}  // namespace dewar::compiler

void dewar::save_code(Thread& thread, FunctionRef<void(const Class&, Bytes)> store) {
  using namespace compiler;  // NOLINT(google-build-using-namespace)
  if (!is_storing_code) return;
  // Whoever names the file waits for it, and wants it complete.
  const int64_t deadline = options.CacheFile.empty()
                               ? thread_processor_nanoseconds() + kLeastCompilationNanoseconds + uptime_nanoseconds()
                               : INT64_MAX;
  Arena arena;
  Saver saver(thread);
  for (const Task& task : tasks_by_worth()) {
    if (thread_processor_nanoseconds() > deadline) break;
    saver.compile(task);
    arena.reset();
  }
  saver.finish(store);
}
