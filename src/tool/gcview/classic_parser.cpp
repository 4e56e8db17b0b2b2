#include "tool/gcview/classic_parser.h"

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "tool/gcview/scanning.h"

namespace dewar::tool::gcview {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kMarkSweep = "Concurrent Mark Sweep";

struct Generation {
  std::string_view label;
  bool is_young;
  std::string_view collector;
};
constexpr Generation kGenerations[] = {
    {"DefNew", true, "Serial"},
    {"ParNew", true, "ParNew"},
    {"PSYoungGen", true, "Parallel"},
    {"Tenured", false, ""},
    {"ParOldGen", false, "Parallel"},
    {"PSOldGen", false, "Parallel"},
    {"1 CMS-initial-mark", false, kMarkSweep},
    {"1 CMS-remark", false, kMarkSweep},
    {"CMS", false, kMarkSweep},
};

constexpr std::pair<std::string_view, std::string_view> kCollectorFlags[] = {
    {"+UseSerialGC", "Serial"},          {"+UseParNewGC", "ParNew"}, {"+UseParallelGC", "Parallel"},
    {"+UseConcMarkSweepGC", kMarkSweep}, {"+UseG1GC", "G1"},
};

// Brackets that say nothing that the report uses, and that may start a line.
constexpr std::string_view kDetailLabels[] = {
    "Times:",
    "G1Ergonomics",
    "SoftReference",
    "WeakReference",
    "FinalReference",
    "PhantomReference",
    "JNI Weak",
    "Preclean",
    "Rescan",
    "weak refs",
    "class unloading",
    "scrub ",
    "YG occupancy",
    "Metaspace",
    "CMS Perm",
    "GC ref-proc",
    "Finalize Marking",
    "Unloading",
    "GC concurrent-string",
    "Class Histogram",
};

// Likewise for the rest of a line.
constexpr std::string_view kDetailLines[] = {
    "Desired survivor size",
    "- age ",
    "Heap",
    "{Heap before",
    "}",
    "def new generation",
    "par new generation",
    "tenured generation",
    "concurrent mark-sweep generation",
    "garbage-first heap",
    "PSYoungGen ",
    "ParOldGen ",
    "PSOldGen ",
    "eden space",
    "from space",
    "to   space",
    "the space",
    "object space",
    "region size",
    "Metaspace ",
    "class space",
    "Memory: ",
    "Application time:",
    "Total time for which",
    "AdaptiveSize",
    "PSAdaptiveSize",
    "avg_survived",
    "CMS: abort preclean",
};

std::string_view take_start(std::string_view& text, size_t length) {
  const std::string_view start = text.substr(0, length);
  text.remove_prefix(start.size());
  return start;
}

}  // namespace

bool ClassicParser::parse(std::string_view line) {
  opened_on_this_line_ = false;
  const bool is_indented = line.starts_with("  ") || line.starts_with('\t');
  skip_blanks(line);
  if (line.starts_with("[Eden: ")) return parse_region_sizes(line);
  // G1 lists the steps of a pause beneath it.
  if (is_indented && line.starts_with('[') && summary_.collector == "G1"sv) return true;
  if (open_.empty() && parse_banner(line)) return true;
  for (; !line.empty(); skip_blanks(line)) {
    if (!take_piece(line)) return parse_banner(line);
  }
  return true;
}

bool ClassicParser::parse_banner(std::string_view line) {
  if (line.starts_with("CommandLine flags:")) {
    for (const auto& [flag, name] : kCollectorFlags) {
      if (line.contains(flag)) summary_.collector = name;
    }
    while (!line.empty()) {
      if (std::string_view flag = take_until(line, ' '); take_prefix(flag, "-XX:MaxHeapSize=")) {
        summary_.heap_ceiling = std::max(summary_.heap_ceiling, static_cast<double>(parse_size(flag).value_or(0)));
      }
    }
    return true;
  }
  if ((line.starts_with("OpenJDK") || line.starts_with("Java HotSpot")) && line.contains(" JRE (")) {
    // Each rotated file repeats the banner.
    if (std::exchange(continues_rotated_file_, false)) return true;
    finish();
    summary_.clock.start_run(true);
    return true;
  }
  // These are dated with a space in the middle, unlike any other line.
  constexpr size_t kDateLength = "2000-01-01 00:00:00 "sv.size();
  if (line.size() <= kDateLength || line[10] != ' ' || !line.substr(kDateLength).starts_with("GC log ")) return false;
  continues_rotated_file_ = line.contains("file created");
  return true;
}

// "[Eden: 7168.0K(7168.0K)->0.0B(8192.0K) Survivors: 0.0B->1024.0K Heap: 7168.0K(65536.0K)->1543.0K(65536.0K)]"
bool ClassicParser::parse_region_sizes(std::string_view line) {
  const auto take = [&](std::string_view label) { return take_prefix(line, label) ? take_change(line) : std::nullopt; };
  const auto eden = take("[Eden: "), survivors = take(" Survivors: "), heap = take(" Heap: ");
  if (!eden || !survivors || !heap || !pause_) return false;
  name_collector("G1");
  pause_->heap = heap;
  pause_->young = {eden->before + survivors->before, eden->after + survivors->after, eden->capacity + survivors->after};
  // Where the log has stated it, their capacity stays.
  pause_->survivors = {survivors->before, survivors->after, pause_->survivors.value_or(Change{}).capacity};
  return true;
}

bool ClassicParser::take_piece(std::string_view& text) {
  if (take_stamp(text)) return true;
  if (text.starts_with('[')) return take_opening(text);
  if (!open_.empty() && take_prefix(text, "]")) {
    close();
    return true;
  }
  if (!open_.empty() && open_.back() == Bracket::Detail) {
    take_start(text, text.find_first_of("[]"));
    return true;
  }
  if (take_prefix(text, ":") || take_prefix(text, ",")) return true;
  if (!open_.empty()) {
    if (take_figure(text)) return true;
    const auto words = take_prefix(text, "--") ? "--"sv : take_parenthesis(text);
    if (words) {
      note(*words);
      return true;
    }
  }
  const auto is_start = [&](std::string_view start) { return text.starts_with(start); };
  if (std::ranges::none_of(kDetailLines, is_start)) return false;
  if (pause_ && summary_.collector == "G1"sv && take_prefix(text, "Desired survivor size ")) {
    pause_->survivors = {.capacity = 2 * take_number(text).value_or(0)};  // TargetSurvivorRatio is 50.
  }
  // CMS's message runs into the next bracket.
  take_start(text, text.starts_with("CMS") ? text.find_first_of("[0123456789") : text.size());
  return true;
}

bool ClassicParser::take_stamp(std::string_view& text) {
  if (const auto date = take_date(text)) {
    stamp_ = {.date = date};
    take_prefix(text, ":");
    return true;
  }
  std::string_view rest = text;
  const bool is_number = take_prefix(rest, "#");  // -XX:+PrintGCID
  const auto uptime = take_number(rest);
  const size_t length = text.size() - rest.size();
  const bool has_milliseconds = length > 4 && !starts_with_digit(text.substr(length - 4));
  if (!uptime || !(is_number || has_milliseconds) || !take_prefix(rest, ":")) return false;
  if (!is_number) stamp_.uptime = uptime;
  text = rest;
  return true;
}

bool ClassicParser::take_opening(std::string_view& text) {
  constexpr size_t kDeepest = 16;
  std::string_view label = text.substr(1);
  if (open_.size() >= kDeepest) finish();
  const auto is_start = [&](std::string_view start) { return label.starts_with(start); };
  const bool is_detail = std::ranges::any_of(kDetailLabels, is_start);
  const auto* const generation = std::ranges::find_if(kGenerations, is_start, &Generation::label);
  if (!is_detail && (take_prefix(label, "CMS-concurrent-") || take_prefix(label, "GC concurrent-"))) {
    name_collector(text[1] == 'C' ? kMarkSweep : "G1");
    if (!take_phase(label)) return false;
  } else if (!is_detail && (is_start("GC") || is_start("Full GC"))) {
    take_pause_title(label);
  } else if (!is_detail && !open_.empty() && pause_ && generation != std::end(kGenerations)) {
    label.remove_prefix(generation->label.size());
    name_collector(generation->collector);
    open_.push_back(generation->is_young ? Bracket::Young : Bracket::Old);
    if (generation->label.contains("mark")) {
      pause_->kind = generation->label.contains("remark") ? "Remark" : "Initial Mark";
    } else if (!generation->is_young) {
      pause_->kind = "Full";
    }
  } else if (is_detail || opened_on_this_line_ || (!open_.empty() && open_.back() == Bracket::Detail)) {
    open_.push_back(Bracket::Detail);
  } else {
    return false;
  }
  text = label;
  return true;
}

// "mark-start]", "mark: 0.002/0.005 secs]" with the processor's time first, or "mark-end, 0.005 secs]".
bool ClassicParser::take_phase(std::string_view& text) {
  const size_t end = text.find(']');
  if (end == std::string_view::npos) return false;
  std::string_view figures = take_start(text, end + 1);
  std::string_view name = take_start(figures, figures.find_first_of(":,]"));
  const auto now = summary_.clock.read(std::exchange(stamp_, {}));
  if (figures == "]"sv) return true;
  take_start(figures, figures.find_last_of("/ ", figures.rfind(' ') - 1) + 1);
  const auto seconds = take_duration(figures);
  if (!seconds) return false;

  if (name.ends_with("-end")) name.remove_suffix("-end"sv.size());
  Event phase{.is_pause = false, .kind = std::string(name), .run = summary_.clock.run(), .seconds = *seconds};
  std::ranges::replace(phase.kind, '-', ' ');
  for (size_t index = 0; index < name.size(); ++index) {
    if (index == 0 || name[index - 1] == '-') phase.kind[index] = static_cast<char>(toupper(name[index]));
  }
  phase.start = now.transform([&](double time) { return time - *seconds; });
  if (open_.empty() && pause_ && pause_->heap) hand_over();
  summary_.add(std::move(phase));
  return true;
}

void ClassicParser::take_pause_title(std::string_view& text) {
  const bool is_full = take_prefix(text, "Full ");
  take_prefix(text, "GC");
  const bool is_young_of_regions = take_prefix(text, " pause");
  const std::string_view kind = is_full                         ? "Full"
                                : take_prefix(text, " remark")  ? "Remark"
                                : take_prefix(text, " cleanup") ? "Cleanup"
                                                                : "Young";
  // A remark may begin with a young collection. On another line, the open pause was cut off.
  if (!open_.empty() && pause_ && opened_on_this_line_) return open_.push_back(Bracket::InnerPause);
  finish();
  if (is_young_of_regions) name_collector("G1");
  const auto start = summary_.clock.read(std::exchange(stamp_, {}));
  pause_ = {.kind = std::string(kind), .run = summary_.clock.run(), .start = start};
  open_.push_back(Bracket::Pause);
  opened_on_this_line_ = true;
}

bool ClassicParser::take_figure(std::string_view& text) {
  if (const auto seconds = take_duration(text)) {
    if (open_.back() == Bracket::Pause) pause_->seconds = *seconds;
    has_duration_ |= open_.back() == Bracket::Pause;
    return true;
  }
  std::optional<Change>& space = open_.back() == Bracket::Young ? pause_->young
                                 : open_.back() == Bracket::Old ? pause_->old
                                                                : pause_->heap;
  if (const auto change = take_change(text)) {
    space = change;
    // A remark frees nothing, so this is the young collection that it asked for.
    if (open_.back() == Bracket::Pause && pause_->kind == "Remark"sv) {
      pause_->kind = "Young";
      pause_->cause = "CMS Final Remark";
    }
    return true;
  }
  // A marking pause changes nothing, and gives "25544K(43712K)".
  std::string_view rest = text;
  const auto used = take_size(rest);
  const auto capacity = take_prefix(rest, "(") ? take_size(rest) : std::nullopt;
  if (!used || !capacity || !take_prefix(rest, ")")) return false;
  if (!space) space = {*used, *used, *capacity};
  text = rest;
  return true;
}

void ClassicParser::note(std::string_view words) {
  const bool has_regions = summary_.collector == "G1"sv;
  if (words.starts_with("to-space") || (words == "--"sv && has_regions)) {
    pause_->troubles.set(kToSpaceExhausted);
  } else if (words == "promotion failed"sv || words == "--"sv) {
    pause_->troubles.set(kPromotionFailure);
  } else if (words == "concurrent mode failure"sv) {
    pause_->troubles.set(kConcurrentModeFailure);
  } else if (words == "mixed"sv) {
    pause_->kind = "Mixed";
  } else if (words == "CMS Initial Mark"sv || words == "CMS Final Remark"sv) {
    name_collector(kMarkSweep);
    pause_->kind = words.ends_with("Remark") ? "Remark" : "Initial Mark";
  } else if (open_.back() == Bracket::Pause && pause_->cause.empty() && !words.empty() && isupper(words[0]) != 0) {
    pause_->cause = words;
  }
}

void ClassicParser::close() {
  const Bracket closed = open_.back();
  open_.pop_back();
  if (closed != Bracket::Pause || !pause_->heap || !pause_->young || !pause_->old) return;
  // After a young collection that failed, each generation's figures are from the middle of the pause.
  pause_->young->after = std::max(0.0, pause_->heap->after - pause_->old->after);
  pause_->old->before = std::max(0.0, pause_->heap->before - pause_->young->before);
}

// CMS shares its young collectors, so its name prevails over theirs.
void ClassicParser::name_collector(std::string_view name) {
  if (!name.empty() && summary_.collector != name && summary_.collector != kMarkSweep) summary_.collector = name;
}

void ClassicParser::hand_over() {
  if (std::exchange(has_duration_, false)) {
    summary_.add(std::move(*pause_));
  } else {
    ++summary_.unfinished_pauses;
  }
  pause_.reset();
}

void ClassicParser::finish() {
  if (pause_) hand_over();
  open_.clear();
}

}  // namespace dewar::tool::gcview
