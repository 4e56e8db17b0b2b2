// Writes log lines in the form of JDK 17's unified logging.
#include "base/log.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <cstdio>

#include "base/calendar.h"
#include "base/check.h"
#include "base/log_output.h"
#include "base/mutex.h"
#include "base/process_hooks.h"
#include "base/system.h"

namespace dewar {

LogLevel log_levels[kLogTagCount];

namespace {

constexpr int64_t kMillisecond = 1'000'000;
constexpr LogLevel kDefaultLevel = LogLevel::Warning;

[[gnu::constructor]] void set_default_levels() { std::ranges::fill(log_levels, kDefaultLevel); }

std::string host_name() {
  char name[HOST_NAME_MAX + 1] = {};
  gethostname(name, HOST_NAME_MAX);
  return name;
}

std::string decoration_text(Decorator decorator, LogLevel level, LogTag tag) {
  switch (decorator) {
    case Decorator::Time: return iso_time(false);
    case Decorator::UtcTime: return iso_time(true);
    case Decorator::Uptime: return format("{:.3f}s", static_cast<double>(uptime_nanoseconds()) / 1e9);
    case Decorator::TimeMillis: return format("{}ms", wall_clock_nanoseconds() / kMillisecond);
    case Decorator::UptimeMillis: return format("{}ms", uptime_nanoseconds() / kMillisecond);
    case Decorator::TimeNanos: return format("{}ns", monotonic_nanoseconds());
    case Decorator::UptimeNanos: return format("{}ns", uptime_nanoseconds());
    case Decorator::HostName: return host_name();
    case Decorator::ProcessId: return format("{}", getpid());
    case Decorator::ThreadId: return format("{}", gettid());
    case Decorator::Level: return std::string(kLogLevelNames[static_cast<size_t>(level)]);
    case Decorator::Tags: return std::string(log_tag_names(tag));
    case Decorator::Count: break;
  }
  fatal("unknown log decorator");
}

// The first of PATH.0, PATH.1... that does not exist, or else the oldest.
std::string next_archive_path(const std::string& path, size_t count) {
  const size_t digits = format("{}", count - 1).size();
  std::string oldest;
  std::pair<int64_t, int64_t> oldest_time{INT64_MAX, 0};
  for (size_t number = 0; number < count; ++number) {
    std::string candidate = format("{}.{:0{}}", path, number, digits);
    struct stat status{};
    if (stat(candidate.c_str(), &status) != 0) return candidate;
    const std::pair<int64_t, int64_t> time{status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
    if (time < oldest_time) {
      oldest_time = time;
      oldest = std::move(candidate);
    }
  }
  return oldest;
}

}  // namespace

std::string_view log_tag_names(LogTag tag) {
  switch (tag) {
    case LogTag::Gc: return "gc";
    case LogTag::GcInit: return "gc,init";
    case LogTag::GcStart: return "gc,start";
    case LogTag::GcHeap: return "gc,heap";
    case LogTag::GcCpu: return "gc,cpu";
    case LogTag::GcPromotion: return "gc,promotion";
    case LogTag::GcAge: return "gc,age";
    case LogTag::GcExit: return "gc,heap,exit";
    case LogTag::ClassLoad: return "class,load";
    case LogTag::ClassInit: return "class,init";
    case LogTag::ClassUnload: return "class,unload";
    case LogTag::Verification: return "verification";
    case LogTag::Module: return "module,load";
    case LogTag::Exceptions: return "exceptions";
    case LogTag::Thread: return "os,thread";
    case LogTag::Safepoint: return "safepoint";
    case LogTag::Monitor: return "monitorinflation";
    case LogTag::Jni: return "jni,resolve";
    case LogTag::Interpreter: return "interpreter";
    case LogTag::Compilation: return "jit,compilation";
    case LogTag::Inlining: return "jit,inlining";
    case LogTag::Deoptimization: return "deoptimization";
    case LogTag::Cache: return "cache";
    case LogTag::Count: break;
  }
  fatal("unknown log tag");
}

bool LogOutput::open_file() {
  struct stat status{};
  const bool exists = lstat(path.c_str(), &status) == 0;
  // A pipe, a device or a link such as /dev/stdout is never renamed or emptied.
  const bool is_regular = !exists || S_ISREG(status.st_mode);
  if (exists && is_regular && file_count != 0) {
    if (std::rename(path.c_str(), next_archive_path(path, file_count).c_str()) != 0) return false;
  }
  const int opened = open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | (is_regular ? O_TRUNC : 0), 0666);
  if (opened < 0) return false;
  if (descriptor >= 0) close(descriptor);
  descriptor = opened;
  if (!is_regular) path.clear();
  return true;
}

void LogOutput::write(LogLevel level, LogTag tag, std::string_view line) {
  std::string text;
  for (Decoration& decoration : decorations) {
    const std::string part = decoration_text(decoration.decorator, level, tag);
    decoration.width = std::max(decoration.width, part.size());
    text += format("[{:<{}}]", part, decoration.width);
  }
  if (!text.empty()) text += ' ';
  text.append(line) += '\n';
  write_message(descriptor, text);

  written_bytes += text.size();
  if (!path.empty() && file_count != 0 && file_bytes != 0 && written_bytes >= file_bytes) {
    written_bytes = 0;
    open_file();  // If it fails, the full file stays in use.
  }
}

std::vector<LogOutput>& log_outputs() {
  static auto& outputs = *[] {
    auto* standard = new std::vector<LogOutput>{{.name = "stdout", .descriptor = STDOUT_FILENO},
                                                {.name = "stderr", .descriptor = STDERR_FILENO}};
    standard->front().levels.fill(kDefaultLevel);
    return standard;
  }();
  return outputs;
}

void publish_log_levels() {
  std::ranges::fill(log_levels, LogLevel::Off);
  for (const LogOutput& output : log_outputs()) {
    for (size_t tag = 0; tag < kLogTagCount; ++tag) log_levels[tag] = std::max(log_levels[tag], output.levels[tag]);
  }
}

void write_log(LogLevel level, LogTag tag, std::string_view line) {
  static Mutex lock;
  const Locked locked(lock);
  for (LogOutput& output : log_outputs()) {
    if (level <= output.levels[static_cast<size_t>(tag)]) output.write(level, tag, line);
  }
}

}  // namespace dewar
