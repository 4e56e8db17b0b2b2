// Sorts HotSpot's options into those that are ignored, warned about and refused. docs/options.md explains the rule.
#include "base/hotspot_options.h"

#include <algorithm>

#include "base/format.h"
#include "base/hotspot_names.h"
#include "base/text.h"

namespace dewar {
namespace {

struct NamesOfType {
  OptionType type;
  std::string_view names;
};
constexpr NamesOfType kHotSpotOptions[] = {
    {OptionType::Flag, kHotSpotFlags},       {OptionType::Integer, kHotSpotIntegers}, {OptionType::Size, kHotSpotSizes},
    {OptionType::Decimal, kHotSpotDecimals}, {OptionType::Text, kHotSpotTexts},
};

constexpr std::string_view kOtherCollectors = "UseEpsilonGC UseShenandoahGC UseZGC";

// A program, or whoever runs it, counts on what these do.
constexpr std::string_view kRefused =
    "AbortVMOnException AllocateHeapAt AllowParallelDefineClass AlwaysLockClassLoader ArchiveClassesAtExit "
    "DumpLoadedClassList DumpSharedSpaces DynamicDumpSharedSpaces EnableJVMCI EnableJVMCIProduct "
    "HeapDumpAfterFullGC HeapDumpBeforeFullGC ManagementServer OnError PauseAtExit PauseAtStartup "
    "PreserveAllAnnotations PrintFlagsInitial PrintSharedArchiveAndExit RelaxAccessControlCheck SelfDestructTimer "
    "StartFlightRecording UseJVMCICompiler WhiteBoxAPI";

// These ask for a report or a check that will not come, as do all that start with "Print".
constexpr std::string_view kWarnedAbout =
    "CITime CheckJNICalls DisplayVMOutputToStderr ErrorFile ErrorFileToStdout LogCompilation LogVMOutput "
    "NativeMemoryTracking PerfDataSaveToFile ShowMessageBoxOnError hashCode";
// These are on in HotSpot, and a program can tell when they are not.
constexpr std::string_view kAlwaysOn = "StackTraceInThrowable";

bool asks_for_nothing(const OptionSetting& setting) {
  if (list_contains(kAlwaysOn, ' ', setting.name)) return setting.sign == true;
  return setting.sign == false || setting.value == "" || setting.value == "0" || setting.value == "off";
}

}  // namespace

std::optional<OptionType> hotspot_option_type(std::string_view name) {
  for (const auto& [type, names] : kHotSpotOptions) {
    if (list_contains(names, ' ', name)) return type;
  }
  return std::nullopt;
}

OptionResult accept_hotspot_option(const OptionSetting& setting, OptionType type) {
  if (auto syntax = setting.check_syntax(type); !syntax || asks_for_nothing(setting)) return syntax;
  const std::string option = format("-XX:{}{}", !setting.sign ? "" : *setting.sign ? "+" : "-", setting.name);
  if (list_contains(kRefused, ' ', setting.name)) return not_implemented(option);
  if (list_contains(kOtherCollectors, ' ', setting.name)) {
    warn_about_option(format("{} is not implemented; the default collector is used instead", option));
  } else if (setting.name.starts_with("Print") || list_contains(kWarnedAbout, ' ', setting.name) ||
             setting.sign == false) {
    warn_about_option(format("{} is not implemented, and has no effect", option));
  }
  return {};
}

std::string describe_unknown_option(const OptionSetting& setting) {
  std::string suggestion;
  constexpr size_t kMostMistakes = 12;
  size_t least_distance = std::min(setting.name.size() / 3, kMostMistakes) + 1;
  const auto consider = [&](std::string_view name, OptionType type) {
    if (setting.name.size() > name.size() + kMostMistakes) return;
    const size_t distance = edit_distance(setting.name, name);
    if (distance >= least_distance) return;
    least_distance = distance;
    suggestion = type == OptionType::Flag ? format("\nDid you mean '(+/-){}'?", name)
                                          : format("\nDid you mean '{}=<value>'?", name);
  };
  for (const OptionRow& row : option_rows()) consider(row.name, row.type);
  for (auto [type, names] : kHotSpotOptions) {
    while (!names.empty()) consider(take_until(names, ' '), type);
  }
  return format("Unrecognized VM option '{}'{}", setting.text, suggestion);
}

}  // namespace dewar
