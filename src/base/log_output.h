// A place that log lines go to. Only what writes or configures a log uses this.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "base/log.h"
#include "base/sizes.h"

namespace dewar {

inline constexpr size_t kLogTagCount = static_cast<size_t>(LogTag::Count);

// In the order of LogLevel.
inline constexpr std::string_view kLogLevelNames[] = {"off", "error", "warning", "info", "debug", "trace"};

// JDK 17's tags for the same events, separated by commas.
std::string_view log_tag_names(LogTag tag);

// In the order in which they are printed.
enum class Decorator : uint8_t {
  Time,
  UtcTime,
  Uptime,
  TimeMillis,
  UptimeMillis,
  TimeNanos,
  UptimeNanos,
  HostName,
  ProcessId,
  ThreadId,
  Level,
  Tags,
  Count
};

struct Decoration {
  Decorator decorator;
  size_t width = 0;  // The widest so far: later ones are padded to it.
};

struct LogOutput {
  // Opens `path`, setting aside a file that is already there if files are rotated.
  bool open_file();
  void write(LogLevel level, LogTag tag, std::string_view line);

  std::string name;  // "stdout", "stderr" or the file's name as it was given.
  int descriptor = -1;
  std::array<LogLevel, kLogTagCount> levels{};
  std::vector<Decoration> decorations = {{Decorator::Uptime}, {Decorator::Level}, {Decorator::Tags}};

  std::string path;               // Of a regular file, which is rotated; empty otherwise.
  size_t file_count = 5;          // Full files to keep; 0 never rotates.
  size_t file_bytes = 20 * kMiB;  // When a file is full; 0 is never.
  size_t written_bytes = 0;
};

// Standard output and standard error come first. The list changes only while the arguments are parsed.
std::vector<LogOutput>& log_outputs();
// Brings `log_levels` into line with the outputs' levels.
void publish_log_levels();

}  // namespace dewar
