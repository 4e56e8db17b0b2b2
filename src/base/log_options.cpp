// Parses -Xlog, whose syntax the `java` manual page of JDK 17 gives.
#include "base/log_options.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "base/calendar.h"
#include "base/hotspot_names.h"
#include "base/log_output.h"
#include "base/options.h"
#include "base/system.h"
#include "base/text.h"

namespace dewar {
namespace {

// The long and short names, in the order of Decorator.
constexpr std::string_view kDecoratorNames[] = {
    "time t",         "utctime utc", "uptime u", "timemillis tm", "uptimemillis um", "timenanos tn",
    "uptimenanos un", "hostname hn", "pid p",    "tid ti",        "level l",         "tags tg",
};
static_assert(std::size(kDecoratorNames) == static_cast<size_t>(Decorator::Count));

std::string_view tag_names(size_t tag) { return log_tag_names(static_cast<LogTag>(tag)); }

// A tag of HotSpot's that nothing here logs under is valid, and selects nothing.
bool is_known_tag(std::string_view name) {
  for (size_t tag = 0; tag < kLogTagCount; ++tag) {
    if (list_contains(tag_names(tag), ',', name)) return true;
  }
  return list_contains(kHotSpotLogTags, ' ', name);
}

// `selection` is TAG[+TAG...][*][=LEVEL].
OptionResult select(LogOutput& output, std::string_view selection) {
  std::string_view wanted = take_until(selection, '=');
  const auto* level = std::ranges::find(kLogLevelNames, selection.empty() ? "info" : selection);
  if (level == std::end(kLogLevelNames)) {
    return std::unexpected(format("Invalid level '{}' in log selection.", selection));
  }
  const bool is_open = wanted == "all" || wanted.ends_with('*');
  if (wanted.ends_with('*')) wanted.remove_suffix(1);

  std::vector<std::string_view> names;
  if (wanted != "all") {
    do {
      names.push_back(take_until(wanted, '+'));
      if (!is_known_tag(names.back()))
        return std::unexpected(format("Invalid tag '{}' in log selection.", names.back()));
    } while (!wanted.empty());
  }
  for (size_t tag = 0; tag < kLogTagCount; ++tag) {
    const std::string_view own = tag_names(tag);
    const bool has_all = std::ranges::all_of(names, [&](auto name) { return list_contains(own, ',', name); });
    if (has_all && (is_open || std::ssize(names) == std::ranges::count(own, ',') + 1)) {
      output.levels[tag] = static_cast<LogLevel>(level - kLogLevelNames);
    }
  }
  return {};
}

OptionResult set_decorators(LogOutput& output, std::string_view list) {
  if (list.empty()) return {};
  output.decorations.clear();
  if (list == "none") return {};
  bool wanted[std::size(kDecoratorNames)] = {};
  while (!list.empty()) {
    const std::string_view name = take_until(list, ',');
    const auto* found =
        std::ranges::find_if(kDecoratorNames, [&](auto both) { return list_contains(both, ' ', name); });
    if (found == std::end(kDecoratorNames)) return std::unexpected(format("Invalid decorator '{}'.", name));
    wanted[found - kDecoratorNames] = true;
  }
  for (size_t index = 0; index < std::size(wanted); ++index) {
    if (wanted[index]) output.decorations.push_back({static_cast<Decorator>(index)});
  }
  return {};
}

OptionResult set_rotation(LogOutput& output, std::string_view list) {
  constexpr uint64_t kMostFiles = 1000;
  while (!list.empty()) {
    std::string_view text = take_until(list, ',');
    const std::string_view key = take_until(text, '=');
    const auto value = parse_size(text);
    if (key == "filecount" && value && *value <= kMostFiles) {
      output.file_count = *value;
    } else if (key == "filesize" && value) {
      output.file_bytes = *value;
    } else {
      return std::unexpected(format("Invalid option '{}={}' for log output.", key, text));
    }
  }
  return {};
}

std::string expand_file_name(std::string name) {
  if (const size_t at = name.find("%p"); at != std::string::npos) name.replace(at, 2, format("{}", getpid()));
  if (const size_t at = name.find("%t"); at != std::string::npos) {
    name.replace(at, 2, format_time(wall_clock_nanoseconds(), "%F_%H-%M-%S"));
  }
  return name;
}

// Takes the output's field off `fields`. A file's name may be quoted, so that it can hold colons.
LogOutput& take_output(std::string_view& fields) {
  take_prefix(fields, "file=");
  std::string name(take_prefix(fields, "\"") ? take_until(fields, '"') : "");
  name += take_until(fields, ':');
  if (name.empty()) name = "stdout";
  auto& outputs = log_outputs();
  const auto found = std::ranges::find(outputs, name, &LogOutput::name);
  return found != outputs.end() ? *found
                                : outputs.emplace_back(LogOutput{.name = name, .path = expand_file_name(name)});
}

OptionResult open_output(LogOutput& output) {
  if (output.open_file()) return {};
  return std::unexpected(format("Error opening log file '{}': {}", output.path, std::strerror(errno)));
}

OptionResult configure_output(std::string_view fields) {
  std::string_view selections = take_until(fields, ':');
  if (selections.empty()) selections = "all";
  LogOutput& output = take_output(fields);
  OptionResult result = set_decorators(output, take_until(fields, ':'));
  if (result) result = set_rotation(output, fields);
  while (result && !selections.empty()) result = select(output, take_until(selections, ','));
  return result && output.descriptor < 0 ? open_output(output) : result;
}

[[noreturn]] void print_help() {
  std::string text = "-Xlog Usage: -Xlog[:[TAG[+TAG...][*][=LEVEL],...][:[OUTPUT][:[DECORATORS][:OUTPUT_OPTIONS]]]]\n";
  text += "\nLevels:";
  for (const std::string_view level : kLogLevelNames) text += format(" {}", level);
  text += "\nOutputs: stdout stderr file=NAME (%p is the process id and %t the time)";
  text += "\nOutput options: filecount=N filesize=BYTES\nDecorators: none";
  for (std::string_view names : kDecoratorNames) text += format(" {}", take_until(names, ' '));
  text += "\nTags: all";
  for (size_t tag = 0; tag < kLogTagCount; ++tag) {
    std::string selection(tag_names(tag));
    std::ranges::replace(selection, ',', '+');
    text += ' ' + selection;
  }
  write_output(text + '\n');
  std::exit(0);
}

}  // namespace

bool wants_classic_gc_log() {
  return options.PrintGCDetails || options.PrintGCTimeStamps || options.PrintGCDateStamps ||
         options.PrintTenuringDistribution || !options.GCLogFile.empty();
}

std::expected<int, std::string> open_plain_log(std::string_view name) {
  LogOutput output{.path = expand_file_name(std::string(name)), .file_count = 0};
  if (const OptionResult opened = open_output(output); !opened) return std::unexpected(opened.error());
  return output.descriptor;
}

OptionResult configure_log(std::string_view specification) {
  if (specification == "help") print_help();
  if (specification == "async") return {};  // Only tunes how HotSpot writes.
  if (specification == "disable") {
    for (LogOutput& output : log_outputs()) output.levels.fill(LogLevel::Off);
  } else if (const OptionResult result = configure_output(specification); !result) {
    return std::unexpected(format("{}\nInvalid -Xlog option '-Xlog:{}'", result.error(), specification));
  }
  publish_log_levels();
  return {};
}

}  // namespace dewar
