#include "tool/gcview/unified_parser.h"

#include <algorithm>
#include <span>
#include <utility>

#include "base/sizes.h"
#include "base/text.h"
#include "tool/gcview/scanning.h"

namespace dewar::tool::gcview {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kLevels[] = {"info", "debug", "trace", "warning", "error"};
constexpr std::string_view kYoungNames[] = {"DefNew", "ParNew", "PSYoungGen"};
constexpr std::string_view kOldNames[] = {"Tenured", "ParOldGen", "PSOldGen", "CMS"};
constexpr std::string_view kYoungPurposes[] = {"Normal", "Mixed", "Concurrent Start", "Prepare Mixed",
                                               "Concurrent End"};
constexpr std::string_view kCycleNames[] = {"Garbage Collection", "Major Collection", "Minor Collection"};
constexpr std::string_view kRemarks[] = {"Trigger", "Cancel", "Failed to allocate", "Heuristics ", "Min heap equals"};
constexpr std::pair<std::string_view, Trouble> kTroubleLines[] = {
    {"To-space exhausted", kToSpaceExhausted},
    {"Promotion failed", kPromotionFailure},
};

bool is_among(std::span<const std::string_view> names, std::string_view name) {
  return std::ranges::find(names, name) != names.end();
}
bool starts_with_any(std::string_view text, std::span<const std::string_view> starts) {
  return std::ranges::any_of(starts, [&](std::string_view start) { return text.starts_with(start); });
}

struct Decorations {
  Stamp stamp;
  std::string_view tags;
  bool is_recognised = false;
};

Decorations take_decorations(std::string_view& line) {
  constexpr double kLongestUptime = 1e9;  // Any more milliseconds are counted from 1970.
  Decorations found;
  bool follows_level = false;
  for (size_t end = 0; line.starts_with('[') && (end = line.find(']')) != std::string_view::npos;) {
    std::string_view text = trimmed(line.substr(1, end - 1));
    line.remove_prefix(end + 1);
    if (follows_level || text == "gc"sv || text.starts_with("gc,")) {
      found.tags = text;
    } else if (const auto date = take_date(text)) {
      found.stamp.date = date;
    } else if (const auto time = take_duration(text); time && text.empty()) {
      (*time < kLongestUptime ? found.stamp.uptime : found.stamp.date) = time;
    } else if (!(follows_level = is_among(kLevels, text))) {
      continue;  // A host, process or thread.
    }
    found.is_recognised = true;
  }
  skip_blanks(line);
  return found;
}

void add_to(std::optional<Change>& sum, const Change& part) {
  const Change known = sum.value_or(Change{});
  sum = {known.before + part.before, known.after + part.after, known.capacity + part.capacity};
}

}  // namespace

bool UnifiedParser::parse(std::string_view line) {
  const size_t length = line.size();
  const Decorations decorations = take_decorations(line);
  if (!decorations.is_recognised && line.size() != length && !line.starts_with("GC(")) return false;
  tags_ = decorations.tags;
  // Without tags, the program's own output could start with the same word.
  const bool names_collector = line.starts_with("Using ") &&
                               (tags_ == "gc"sv || (tags_.empty() && line.size() < 32 && decorations.is_recognised));
  if (names_collector && !line.contains("legacy")) {
    finish();
    summary_.clock.start_run(false);
    summary_.collector = line.substr("Using "sv.size(), 80);
  }
  time_ = summary_.clock.read(decorations.stamp);
  if (names_collector || (!tags_.empty() && tags_ != "gc"sv && !tags_.starts_with("gc,"))) return true;

  if (!take_prefix(line, "GC(")) return decorations.is_recognised && parse_general(line);
  const auto number = take_number(line);
  return number && take_prefix(line, ")") && parse_numbered(trimmed(line), *number);
}

bool UnifiedParser::parse_general(std::string_view message) {
  if (take_prefix(message, "Heap Region Size: ") || take_prefix(message, "Heap region size: ")) {
    region_size_ = take_size(message).value_or(0);
    return is_region_size_stated_ = region_size_ != 0;
  }
  if (take_prefix(message, "Heap Max Capacity: ") || take_prefix(message, "Max Capacity: ")) {
    const auto ceiling = take_size(message);
    summary_.heap_ceiling = std::max(summary_.heap_ceiling, ceiling.value_or(0));
    return ceiling.has_value();
  }
  if (message.starts_with("Allocation Stall") || message.starts_with("Relocation Stall"))
    return parse_timed(message, false);
  return tags_.size() > "gc"sv.size() || starts_with_any(message, kRemarks);
}

bool UnifiedParser::parse_numbered(std::string_view message, double number) {
  if (message.size() > 3 && message.substr(1, 2) == ": "sv) message.remove_prefix(3);  // ZGC's generation.
  const auto own_details = [&]() -> Details& {
    if (details_.number != number) details_ = {.number = number};
    return details_;
  };
  if (take_prefix(message, "Pause ")) {
    own_details();
    return parse_timed(message, true);
  }
  if (message.starts_with("Concurrent mode")) {
    if (message.contains("failure")) own_details().troubles.set(kConcurrentModeFailure);
    return true;
  }
  if (take_prefix(message, "Concurrent ")) return parse_timed(message, false);
  if (tags_.empty() || tags_ == "gc,heap"sv) {
    own_details();
    if (!parse_sizes(message)) return false;
    if (!tags_.empty()) return true;
  }
  for (const auto& [words, trouble] : kTroubleLines) {
    if (!message.starts_with(words)) continue;
    own_details().troubles.set(trouble);
    return true;
  }
  if (tags_.size() > "gc"sv.size()) return true;
  if (starts_with_any(message, kCycleNames) || message.starts_with("Relocation Stall"))
    return parse_timed(message, false);
  return tags_.empty() || starts_with_any(message, kRemarks);
}

// False if the line names a space but its sizes cannot be read.
bool UnifiedParser::parse_sizes(std::string_view message) {
  std::string_view name = take_until(message, ':');
  skip_blanks(message);
  if (name.ends_with(" regions")) {
    name.remove_suffix(" regions"sv.size());
    const auto counts = take_change(message, 1);
    if (!counts) return false;
    details_.counts_regions = true;
    add_to(name == "Eden"sv || name == "Survivor"sv ? details_.young : details_.old, *counts);
    if (name == "Survivor"sv) details_.survivors = counts;
    if (name == "Humongous"sv) details_.humongous = counts;
    return true;
  }
  const bool is_young = is_among(kYoungNames, name);
  if (!is_young && !is_among(kOldNames, name)) return true;
  const auto change = take_change(message);
  (is_young ? details_.young : details_.old) = change;
  if (const size_t from = message.find("From: "); from != std::string_view::npos) {
    message.remove_prefix(from + "From: "sv.size());
    details_.survivors = take_change(message);
  }
  return change.has_value();
}

// "Young (Normal) (G1 Evacuation Pause) 6M->2M(64M) 2.337ms". The line that announces it has no figures.
bool UnifiedParser::parse_timed(std::string_view message, bool is_pause) {
  Event event{.is_pause = is_pause, .run = summary_.clock.run()};
  const size_t words =
      std::ranges::find_if(message, [](char letter) { return letter == '(' || isdigit(letter); }) - message.begin();
  event.kind = trimmed(message.substr(0, words));
  message.remove_prefix(words);
  for (; const auto note = take_parenthesis(message); skip_blanks(message)) {
    if (note->starts_with("Evacuation Failure")) {
      event.troubles.set(kToSpaceExhausted);
    } else if (event.kind == "Young"sv && is_among(kYoungPurposes, *note)) {
      if (*note == "Mixed"sv) event.kind = *note;
    } else if (is_pause && event.cause.empty()) {
      event.cause = *note;
    }
  }
  if (!is_pause && (message.empty() || message == "Aborted"sv)) return true;
  if (message.empty()) {
    is_in_pause_ = true;
    return tags_ != "gc"sv;
  }
  event.heap = take_change(message);
  skip_blanks(message);
  // JDK 17's ZGC does not say how long a cycle took.
  const auto seconds = !is_pause && event.heap && message.empty() ? 0 : take_duration(message);
  if (!seconds || event.kind.empty()) return false;
  event.seconds = *seconds;
  if (is_pause) apply_details(event);
  event.start = time_.transform([&](double end) { return end - event.seconds; });
  summary_.add(std::move(event));
  return true;
}

void UnifiedParser::apply_details(Event& event) {
  is_in_pause_ = false;
  Details details = std::exchange(details_, {});
  event.troubles |= details.troubles;
  if (event.scope() == Scope::Full) last_full_ = {details.number, event.seconds};
  // Up to JDK 16, a young pause that gives way to a full one ends after it, and includes it.
  if (event.scope() == Scope::Young && last_full_.number == details.number + 1 && last_full_.seconds <= event.seconds) {
    event.seconds -= last_full_.seconds;
    event.heap.reset();
  }
  if (!event.heap || !details.young || !details.old) return;
  const Change &young = *details.young, &old = *details.old;
  if (!details.counts_regions) {
    // The generations are given in kilobytes, and the heap only in megabytes.
    event.heap = {young.before + old.before, young.after + old.after, young.capacity + old.capacity};
  } else {
    // The size is a power of two, and the regions in use hold the whole heap.
    region_size_ = std::max<double>(region_size_, kMiB);
    const double regions = young.before + old.before;
    while (!is_region_size_stated_ && regions >= 1 && regions * region_size_ < event.heap->before) region_size_ *= 2;
    for (std::optional<Change>* part : {&details.young, &details.old, &details.survivors, &details.humongous}) {
      if (*part)
        **part = {(*part)->before * region_size_, (*part)->after * region_size_, (*part)->capacity * region_size_};
    }
    details.old->capacity = std::max(0.0, event.heap->capacity - young.capacity);
  }
  event.young = details.young;
  event.old = details.old;
  event.survivors = details.survivors;
  event.humongous = details.humongous;
}

void UnifiedParser::finish() {
  if (std::exchange(is_in_pause_, false)) ++summary_.unfinished_pauses;
  details_ = {};
  last_full_ = {};
  region_size_ = 0;
  is_region_size_stated_ = false;
}

}  // namespace dewar::tool::gcview
