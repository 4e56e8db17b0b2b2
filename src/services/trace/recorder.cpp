// One lock puts all threads' steps in one order. Nobody holds it at a safepoint, so a pause finds it free.
#include "services/trace/recorder.h"

#include <fcntl.h>
#include <sched.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <list>

#include "base/files.h"
#include "base/options.h"
#include "base/system.h"
#include "classfile/bytecodes.h"
#include "gc/access.h"
#include "gc/observer.h"
#include "runtime/calls.h"
#include "runtime/classes/loaders.h"
#include "runtime/classes/resolution.h"
#include "runtime/classes/versions.h"
#include "runtime/objects/strings.h"
#include "runtime/probes/steps.h"
#include "runtime/races/strand.h"
#include "runtime/threads/java_threads.h"
#include "runtime/threads/lock_word.h"
#include "runtime/threads/monitor_table.h"
#include "services/trace/reachability.h"
#include "services/trace/stacks.h"

namespace dewar::trace {
namespace {

constexpr size_t kMostBytes = 64 * kMiB;
constexpr size_t kMostWatchedClasses = 40;
constexpr size_t kMostPaths = 100;
// Searches for paths look at this many objects, and at fewer once there have been many collections.
constexpr size_t kSearchBudget = 200'000, kThoroughSearches = 20;
// A step is left out if its thread has twice been just there, with the same values in all that is watched. This many
// of those count as one towards the limit.
constexpr uint32_t kRecordedRepeats = 2;
constexpr uint64_t kRepeatsPerStep = 1000;
// A thread keeps others from stepping until its access is done, unless that has to load a class or the like.
constexpr int64_t kLongestTurn = 20'000'000;

struct ThreadEntry {
  Number number;
  Thread* thread;
  int64_t birth;  // Its record may come to be another thread's.
  Stack stack;
  List description;
  std::vector<uint32_t> known_steps;  // By lane.
  std::unordered_map<uint64_t, uint32_t> visits;
  uint64_t repeats = 0;  // Steps left out since the last one that was not.
  const Probe* last_step = nullptr;

  [[nodiscard]] bool is_alive() const {
    return load_acquire(thread->details->is_alive) && thread->details->birth_nanoseconds == birth;
  }
};

// A method that is kept from the compiler until the recording ends.
struct HeldMethod {
  const Probe* step;
  bool was_inlinable;
};

Number find_owner(Object* object);

bool accesses_memory(const Probe& step) {
  using enum Bytecode;
  const Method& method = *step.method;
  if (method.is(kNative)) return false;
  const auto code = static_cast<Bytecode>(method.holder->image->code(method.image()).bytecode[step.bytecode_index]);
  return (code >= Getstatic && code <= Putfield) || (code >= Iaload && code <= Saload) ||
         (code >= Iastore && code <= Sastore);
}

class Recorder {
 public:
  explicit Recorder(Descriptor file) : file_(std::move(file)) {}

  Mutex lock;
  bool has_begun = options.TraceFrom.empty();

  void hold(Probe& first_step) {
    Method& method = *first_step.method;
    if (std::exchange(first_step.has_run, true) || method.has(kReplaced)) return;
    held_.push_back({&first_step, !method.has(kDontInline) && !method.is(kNative)});
    if (held_.back().was_inlinable) method.annotations |= kDontInline;
    store_release(method.countdown, Method::kNotCounting);
    if (!method.is(kNative) && matches_method_pattern(options.TraceFrom, method.holder->name(), method.name()))
      store_relaxed(has_begun, true);
  }

  [[nodiscard]] bool must_wait(const Thread& thread) const {
    return turn_holder_ != nullptr && turn_holder_ != &thread && monotonic_nanoseconds() < turn_end_;
  }

  // False if the step was left out as a repetition.
  bool step(Thread& thread, const Probe& step) {
    turn_holder_ = accesses_memory(step) ? &thread : nullptr;
    ThreadEntry& entry = entry_of(thread);
    entry.stack.read(thread, &step);
    if (!step.method->is(kNative)) bring_forward(step.method->holder);
    const bool repeats = ++entry.visits[entry.stack.hash() ^ watch(&entry)] > kRecordedRepeats;
    if (repeats) {
      ++entry.repeats;
      if (++all_repeats_ % kRepeatsPerStep == 0) ++counted_steps_;
    } else {
      record_state(entry, step);
      records_.add("step", entry.number, std::exchange(entry.repeats, 0));
      mark_epoch(races::strand_of(thread));
      count_step();
    }
    flush();
    turn_end_ = monotonic_nanoseconds() + kLongestTurn;
    return !repeats;
  }

  void act(Thread& thread, const Probe& probe, Object* object, int64_t offset) {
    if (turn_holder_ == &thread) turn_holder_ = nullptr;
    ThreadEntry& entry = entry_of(thread);
    if (entry.repeats != 0 || object == nullptr) return;
    const Field* field = probe.field;
    const bool is_lock = probe.role == ProbeRole::AfterLock || probe.role == ProbeRole::BeforeUnlock;
    std::string name;
    std::string value;
    if (!is_lock) {
      const Class& klass = *object->klass();
      const BasicType element = klass.shape == Shape::PrimitiveArray ? klass.element_type : BasicType::Reference;
      std::vector<Number> named;
      value = objects_.describe_at(field != nullptr ? field->type : element, object, offset, named);
      name = field != nullptr ? field->name() : format("[{}]", (offset - Array::kDataOffset) >> probe.element_shift);
    }
    const std::string_view kind = probe.role == ProbeRole::AfterRead    ? "read"
                                  : probe.role == ProbeRole::AfterWrite ? "write"
                                  : probe.role == ProbeRole::AfterLock  ? "lock"
                                                                        : "unlock";
    record_edges(entry);
    records_.add("action", entry.number, kind, objects_.number_of(object), name, value,
                 field != nullptr && field->is(kVolatile));
    flush();
  }

  void collection_starts() {
    for_each_java_thread([&](Thread& thread) {
      if (ThreadEntry* entry = find_entry(thread)) entry->stack.read(thread, nullptr);
    });
    watch(nullptr);
    for (ThreadEntry& entry : threads_) entry.stack.record_changes(records_, entry.number);
    objects_.record_changes();
    record_roots(records_, area_, objects_, [&](Thread& thread) { return entry_of(thread).number; });
    used_before_ = heap::used_bytes();
  }

  void collection_ends(std::string_view kind, std::string_view cause) {
    const List died = objects_.follow_collection();
    watch(nullptr);
    objects_.record_changes();
    const size_t budget = ++collection_count_ <= kThoroughSearches ? kSearchBudget : kSearchBudget / kThoroughSearches;
    record_paths(records_, objects_, objects_.formerly_watched(kMostPaths), budget);
    describe_threads();
    const ThreadEntry* requester = find_entry(*Thread::current());
    records_.add("collection", requester != nullptr ? requester->number : 0, kind, cause, used_before_,
                 heap::used_bytes(), died);
    count_step();
    flush();
  }

  // Other threads' lock stacks may be changing, but then so is the answer.
  Number owner_of(Object* object) {
    const Header header = load_header(object);
    const Monitor* monitor = find_monitor(object);
    const uint32_t id = header.lock_state() == LockState::Biased ? header.hash
                        : monitor != nullptr                     ? load_relaxed(monitor->owner)
                                                                 : Monitor::kThinOwner;
    const auto owner = std::ranges::find_if(threads_, [&](const ThreadEntry& entry) {
      return id == Monitor::kThinOwner ? count_lock_entries(*entry.thread, object) != 0 : entry.thread->id == id;
    });
    return owner != threads_.end() ? owner->number : 0;
  }

  [[nodiscard]] bool has_steps() const { return step_count_ != 0; }

 private:
  ThreadEntry* find_entry(const Thread& thread) {
    const auto found = std::ranges::find_if(threads_, [&](const ThreadEntry& entry) {
      return entry.thread == &thread && entry.birth == thread.details->birth_nanoseconds;
    });
    return found != threads_.end() ? &*found : nullptr;
  }

  ThreadEntry& entry_of(Thread& thread) {
    if (ThreadEntry* entry = find_entry(thread)) return *entry;
    threads_.push_back({++thread_count_, &thread, thread.details->birth_nanoseconds, {area_, objects_}});
    describe(threads_.back());
    return threads_.back();
  }

  void describe(ThreadEntry& entry) {
    Object* java_thread = load_relaxed(entry.thread->java_thread);
    if (java_thread == nullptr) return;
    Object* name = get_reference(java_thread, KnownField::Thread_name);
    const List description = List::of(name != nullptr ? text_of(name) : "",
                                      field_of<uint32_t>(java_thread, KnownField::Thread_threadStatus));
    if (description != entry.description) records_.add("thread", entry.number, entry.description = description);
  }

  void describe_threads() {
    threads_.remove_if([&](ThreadEntry& entry) {
      // It may end meanwhile, but its java.lang.Thread stays where it is while this thread is Running.
      if (entry.is_alive()) describe(entry);
      if (entry.is_alive() || entry.thread == Thread::current()) return false;
      records_.add("ended", entry.number);
      return true;
    });
  }

  // The statics of the classes that ran last are watched.
  void bring_forward(Class* klass) {
    const Number mirror = objects_.number_of(mirror_of(original_of(klass)));
    std::erase(mirrors_, mirror);
    mirrors_.insert(mirrors_.begin(), mirror);
    if (mirrors_.size() > kMostWatchedClasses) mirrors_.pop_back();
  }

  uint64_t watch(const ThreadEntry* first) {
    std::vector<Number> own;
    if (first != nullptr) first->stack.add_references(own);
    std::vector<Number> rest = mirrors_;
    for (const ThreadEntry& entry : threads_) {
      if (&entry != first && entry.is_alive()) entry.stack.add_references(first != nullptr ? rest : own);
    }
    return objects_.watch(own, rest);
  }

  void record_state(ThreadEntry& entry, const Probe& step) {
    const auto number_of = [&](Object* object) { return objects_.number_of(object); };
    // The last instruction may have resolved a constant on its way into another method.
    const Probe* last = std::exchange(entry.last_step, &step);
    if (last != nullptr && last->method.get() != step.method.get() && last->is_loaded()) {
      area_.note_resolutions(*last->method, number_of);
    }
    area_.note_resolutions(*step.method, number_of);
    describe_threads();
    entry.stack.record_changes(records_, entry.number);
    objects_.record_changes();
    record_edges(entry);
  }

  // An edge comes from the last step of each epoch that the thread has come to know.
  void record_edges(ThreadEntry& entry) {
    const races::Strand& strand = races::strand_of(*entry.thread);
    entry.known_steps.resize(epochs_.size());
    List sources;
    for (races::Lane lane = 0; lane < epochs_.size(); ++lane) {
      const auto later = std::ranges::upper_bound(epochs_[lane], strand.clock[lane], {}, &Epoch::time);
      if (later == epochs_[lane].begin() || later[-1].thread == entry.number) continue;
      if (std::exchange(entry.known_steps[lane], later[-1].steps) != later[-1].steps) sources.add(later[-1].steps - 1);
    }
    if (!sources.is_empty()) records_.add("edges", entry.number, sources);
  }

  void mark_epoch(races::Strand& strand) {
    strand.has_news = true;
    if (epochs_.size() <= strand.lane) epochs_.resize(strand.lane + 1);
    std::vector<Epoch>& epochs = epochs_[strand.lane];
    const races::Time time = strand.clock[strand.lane];
    if (strand.lane == races::Strand::kNoLane) return;
    if (!epochs.empty() && epochs.back().time == time) epochs.pop_back();
    epochs.push_back({time, step_count_ + 1, find_entry(*Thread::current())->number});
  }

  void count_step() {
    ++step_count_;
    ++counted_steps_;
  }

  void flush() {
    std::string text = records_.take();
    written_bytes_ += text.size();
    const bool is_at_limit = counted_steps_ >= options.TraceSteps;
    const bool is_over = is_at_limit || written_bytes_ > kMostBytes;
    if (is_over) text += List::of("end", is_at_limit ? "steps" : "size").json() + '\n';
    if (!write_fully(file_.number(), text) || is_over) end();
  }

  void end() {
    store_relaxed(is_recording, false);
    file_ = {};
    turn_holder_ = nullptr;
    objects_.forget_all();
    if (!options.DetectRaces) races::retire();
    for (const HeldMethod& held : held_) {
      if (!held.step->is_loaded()) continue;
      if (held.was_inlinable) held.step->method->annotations &= ~kDontInline;
      store_release(held.step->method->countdown, 0);
    }
  }

  struct Epoch {
    races::Time time;
    uint32_t steps;  // Up to and with its last.
    Number thread;
  };

  Descriptor file_;
  size_t written_bytes_ = 0;
  Records records_;
  MethodArea area_{records_};
  Objects objects_{records_, area_, find_owner};
  std::list<ThreadEntry> threads_;
  Number thread_count_ = 0;
  std::vector<Number> mirrors_;
  std::vector<std::vector<Epoch>> epochs_;  // By lane.
  std::vector<HeldMethod> held_;
  const Thread* turn_holder_ = nullptr;
  int64_t turn_end_ = 0;
  uint32_t step_count_ = 0;
  int64_t counted_steps_ = 0;
  uint64_t all_repeats_ = 0;
  size_t collection_count_ = 0;
  size_t used_before_ = 0;
};

Recorder* recorder = nullptr;

Number find_owner(Object* object) { return recorder->owner_of(object); }

template <auto Function, typename... Arguments>
void observe(Arguments... arguments) {
  if (is_recording && recorder->has_steps()) (recorder->*Function)(arguments...);
}

}  // namespace

std::expected<void, std::string> begin_recording() {
  const std::string path(options.TraceFile);
  Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  if (!file) return std::unexpected(format("Cannot write the trace to {}: {}", path, std::strerror(errno)));
  recorder = new Recorder(std::move(file));
  is_recording = true;
  races::wake();
  heap_observer.collection_starts = observe<&Recorder::collection_starts>;
  heap_observer.collection_ends = observe<&Recorder::collection_ends, std::string_view, std::string_view>;
  return {};
}

bool is_stepped(const Method& method) {
  if (method.is(kNative)) return true;
  return is_programs_own(*method.holder) &&
         (options.TraceOnly.empty() || matches_method_pattern(options.TraceOnly, method.holder->name(), method.name()));
}

void take_step(Thread& thread, InterpreterFrame& frame, Probe& step) {
  if (step.bytecode_index == 0 && !load_relaxed(step.has_run)) {
    const Locked locked(recorder->lock);
    if (is_recording) recorder->hold(step);
  }
  if (frame.method->is(kNative)) {
    const Method* caller = frame.caller()->method;
    if (caller == nullptr || caller->is(kNative) || !is_stepped(*caller)) return;
  }
  if (!load_relaxed(recorder->has_begun)) return;
  for (bool is_done = false; !is_done;) {
    {
      const Locked locked(recorder->lock);
      if (!is_recording) return;
      is_done = !recorder->must_wait(thread);
      if (is_done && (recorder->step(thread, step) || accesses_memory(step))) return;
    }
    // It waits, or spins, and so had better let the others on.
    const SafeRegion safe(thread);
    sched_yield();
  }
}

void note_action(Thread& thread, const Probe& probe, Object* object, int64_t offset) {
  if (!load_relaxed(is_recording) || !load_relaxed(recorder->has_begun)) return;
  const Locked locked(recorder->lock);
  if (is_recording) recorder->act(thread, probe, object, offset);
}

Throws<void> ask_for_local_names(Thread& thread, Object* compiler_options) {
  if (!is_recording) return {};
  const Rooted<> list(thread, compiler_options);
  Object* option = TRY(new_string(thread, "-g"));
  TRY(call(thread, lookup_method(list->klass(), "add", "(Ljava/lang/Object;)Z"), {list.get(), option}));
  return {};
}

}  // namespace dewar::trace
