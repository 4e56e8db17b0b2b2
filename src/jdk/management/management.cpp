// The management table itself, with its counters and switches, and the refusals of what the VM does not offer.
#include "jdk/management/management.h"

#include <unistd.h>

#include "base/arguments.h"
#include "base/log.h"
#include "base/system.h"
#include "compiler/compiler.h"
#include "runtime/classes/loaders.h"
#include "runtime/objects/exceptions.h"
#include "runtime/threads/details.h"
#include "runtime/threads/java_threads.h"
#include "runtime/threads/threads.h"
#include "services/identity.h"

namespace dewar::management {
namespace {

constexpr jint kVersion = 0x2003'0000;
constexpr int64_t kMillisecond = 1'000'000;

enum OptionalSupport : uint32_t {
  kCompilationTime = 1U << 1,
  kContentionTimes = 1U << 2,
  kCurrentThreadCpuTime = 1U << 3,
  kOtherThreadCpuTime = 1U << 4,
  kObjectMonitorUsage = 1U << 5,
  kSynchronizerUsage = 1U << 6,
  kThreadAllocatedMemory = 1U << 7,
  kDiagnosticCommands = 1U << 8,
};

enum class Counter : jint {
  ClassesLoaded = 1,
  ClassesUnloaded = 2,
  ThreadsStarted = 3,
  ThreadsLive = 4,
  ThreadsPeak = 5,
  ThreadsDaemon = 6,
  StartTime = 7,
  CompilationTime = 8,
  CollectionTime = 9,
  CollectionCount = 10,
  Uptime = 11,
  OptionCount = 104,
  ProcessId = 201,
  CollectorAttributeCount = 401,
};
constexpr jlong kNotCounted = -1;

enum class Switch : jint {
  VerboseGc = 21,
  VerboseClass = 22,
  ContentionTimes = 23,
  ThreadCpuTime = 24,
  ThreadAllocatedMemory = 25
};

enum class Statistic : jint { PeakThreadCount = 801, ContentionTimes = 803, PeakPoolUsage = 805 };

// Measuring costs nothing until it is asked for, so these only tell the library whether to ask.
bool measures_cpu_time = true;
bool measures_allocation = true;

jlong refuse(JNIEnv* env, std::string_view feature) {
  return in_vm(env, [&](Thread& thread) -> Throws<jlong> {
    return raise(thread, KnownClass::UnsupportedOperationException, "Dewar does not support {}", feature);
  });
}

jint get_version(JNIEnv* /*env*/) { return kVersion; }

jint get_optional_support(JNIEnv* /*env*/, uint32_t* support) {
  *support = kCompilationTime | kContentionTimes | kCurrentThreadCpuTime | kOtherThreadCpuTime | kObjectMonitorUsage |
             kSynchronizerUsage | kThreadAllocatedMemory | kDiagnosticCommands;
  return 0;
}

jlong read_counter(Counter counter, Object* bean) {
  switch (counter) {
    case Counter::ClassesLoaded: return static_cast<jlong>(loaded_class_total());
    case Counter::ClassesUnloaded: return static_cast<jlong>(unloaded_class_total());
    case Counter::ThreadsStarted: return thread_counts().started;
    case Counter::ThreadsLive: return thread_counts().live;
    case Counter::ThreadsPeak: return thread_counts().peak;
    case Counter::ThreadsDaemon: return thread_counts().daemons;
    case Counter::StartTime: return start_time_milliseconds();
    case Counter::CompilationTime: return compiler_usage().total_nanoseconds / kMillisecond;
    case Counter::CollectionTime: return usage_of_collector(bean).total_nanoseconds / kMillisecond;
    case Counter::CollectionCount: return static_cast<jlong>(usage_of_collector(bean).collections);
    case Counter::Uptime: return uptime_nanoseconds() / kMillisecond;
    case Counter::OptionCount: return static_cast<jlong>(option_rows().size());
    case Counter::ProcessId: return getpid();
    case Counter::CollectorAttributeCount: return 1;
  }
  return kNotCounted;
}

jlong get_counter(JNIEnv* env, jobject bean, Counter counter) {
  return in_vm(env, [&](Thread&) { return read_counter(counter, object_of(bean)); });
}

jboolean get_switch(JNIEnv* /*env*/, Switch which) {
  switch (which) {
    case Switch::VerboseGc: return is_logged(LogLevel::Info, LogTag::Gc);
    case Switch::VerboseClass: return is_logged(LogLevel::Info, LogTag::ClassLoad);
    case Switch::ContentionTimes: return load_relaxed(measures_contention);
    case Switch::ThreadCpuTime: return load_relaxed(measures_cpu_time);
    case Switch::ThreadAllocatedMemory: return load_relaxed(measures_allocation);
  }
  return JNI_FALSE;
}

void set_verbose(LogTag tag, bool on) {
  if (on == is_logged(LogLevel::Info, tag)) return;
  store_relaxed(log_levels[static_cast<size_t>(tag)], on ? LogLevel::Info : LogLevel::Warning);
}

// Returns the previous setting.
jboolean set_switch(JNIEnv* env, Switch which, jboolean value) {
  const jboolean previous = get_switch(env, which);
  const bool on = value != JNI_FALSE;
  switch (which) {
    case Switch::VerboseGc: set_verbose(LogTag::Gc, on); break;
    case Switch::VerboseClass:
      set_verbose(LogTag::ClassLoad, on);
      set_verbose(LogTag::ClassUnload, on);
      break;
    case Switch::ContentionTimes: store_relaxed(measures_contention, on); break;
    case Switch::ThreadCpuTime: store_relaxed(measures_cpu_time, on); break;
    case Switch::ThreadAllocatedMemory: store_relaxed(measures_allocation, on); break;
  }
  return previous;
}

jboolean reset_statistic(JNIEnv* env, jvalue subject, Statistic statistic) {
  if (statistic == Statistic::PeakThreadCount) {
    reset_peak_thread_count();
    return JNI_TRUE;
  }
  // The library asks this for all threads, just before it starts the measuring.
  if (statistic == Statistic::ContentionTimes) {
    in_vm(env, [](Thread& thread) {
      run_in_pause(thread, [] { for_each_thread([](Thread& other) { other.details->contention.reset(); }); });
    });
    return JNI_TRUE;
  }
  if (statistic == Statistic::PeakPoolUsage) {
    in_vm(env, [&](Thread&) { reset_peak_usage(pool_index(object_of(subject.l))); });
    return JNI_TRUE;
  }
  refuse(env, "resetting this statistic");
  return JNI_FALSE;
}

// Each returns zero in a register and ignores its other arguments, which serves every signature.
void add_refusals(Table& table) {
  using enum Function;
  table.set(GetLongAttributes, +[](JNIEnv* env) { return refuse(env, "reading counters in bulk"); });
  table.set(GetInternalThreadTimes, +[](JNIEnv* env) { return refuse(env, "the CPU times of internal threads"); });
}

Table make_table() {
  Table table;
  table.set(Function::GetVersion, get_version);
  table.set(Function::GetOptionalSupport, get_optional_support);
  table.set(Function::GetLongAttribute, get_counter);
  table.set(Function::GetBoolAttribute, get_switch);
  table.set(Function::SetBoolAttribute, set_switch);
  table.set(Function::ResetStatistic, reset_statistic);
  add_memory_functions(table);
  add_thread_functions(table);
  add_option_functions(table);
  add_command_functions(table);
  add_notification_functions(table);
  add_refusals(table);
  return table;
}

}  // namespace

JVM_EXPORT void* JVM_GetManagement(jint version) {
  static Table table = make_table();
  return version == kVersion ? &table : nullptr;
}

}  // namespace dewar::management
