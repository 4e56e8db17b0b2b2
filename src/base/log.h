// One tagged log, selected with -Xlog:TAG[=LEVEL]. Arguments are evaluated only when the line is wanted.
#pragma once

#include <cstdint>

#include "base/format.h"

namespace dewar {

enum class LogLevel : uint8_t { Off, Error, Warning, Info, Debug, Trace };
enum class LogTag : uint8_t {
  Gc,
  GcInit,
  GcStart,
  GcHeap,
  GcCpu,
  GcAge,
  GcPromotion,
  GcExit,
  ClassLoad,
  ClassInit,
  ClassUnload,
  Verification,
  Module,
  Exceptions,
  Thread,
  Safepoint,
  Monitor,
  Jni,
  Interpreter,
  Compilation,
  Inlining,
  Deoptimization,
  Cache,
  Count
};

extern LogLevel log_levels[static_cast<size_t>(LogTag::Count)];

inline bool is_logged(LogLevel level, LogTag tag) { return level <= log_levels[static_cast<size_t>(tag)]; }
void write_log(LogLevel level, LogTag tag, std::string_view line);

}  // namespace dewar

#define LOG(level, tag, ...)                                                                              \
  (::dewar::is_logged(::dewar::LogLevel::level, ::dewar::LogTag::tag)                                     \
       ? ::dewar::write_log(::dewar::LogLevel::level, ::dewar::LogTag::tag, ::dewar::format(__VA_ARGS__)) \
       : void())
