#include <algorithm>
#include <utility>

#include "base/format.h"
#include "base/text.h"
#include "tool/command.h"
#include "tool/gcview/findings.h"
#include "tool/gcview/report.h"
#include "tool/gcview/units.h"

namespace dewar::tool::gcview {
namespace {

constexpr std::string_view kRow = "{:<42} {:>7} {:>9} {:>9} {:>9} {:>9}\n";

std::string heading(std::string_view title) {
  return '\n' + format(kRow, title, "COUNT", "TOTAL", "MEDIAN", "99%", "LONGEST");
}

std::string row(std::string_view name, const Distribution& durations) {
  const auto percentile = [&](double percent) { return describe_seconds(durations.percentile(percent)); };
  return format(kRow, name, durations.count(), describe_seconds(durations.total()), percentile(50), percentile(99),
                percentile(100));
}

std::string indented_paragraph(std::string_view words) {
  constexpr size_t kWidth = 92;
  std::string text, line = " ";
  while (!words.empty()) {
    const std::string_view word = take_until(words, ' ');
    if (line.size() + word.size() >= kWidth) text += std::exchange(line, " ") + '\n';
    line += format(" {}", word);
  }
  return text + line + '\n';
}

std::string overview(const Summary& summary) {
  const auto seconds = summary.seconds();
  std::string text;
  const auto add = [&](std::string_view name, std::string_view value) { text += format("{:<12}{}\n", name, value); };
  const auto add_flow = [&](std::string_view name, std::optional<double> total) {
    if (total) add(name, describe_bytes(*total) + (seconds ? format(", {}/s", describe_bytes(*total / *seconds)) : ""));
  };
  if (!summary.collector.empty()) add("Collector", summary.collector);
  if (seconds) add("Time", describe_seconds(*seconds));
  if (const auto throughput = summary.throughput_percent()) add("Throughput", format("{:.2f}%", *throughput));
  add_flow("Allocated", summary.allocated);
  add_flow("Promoted", summary.promoted);
  if (summary.peak_heap.before > 0) add("Peak heap", describe_bytes(summary.peak_heap.before));
  return text;
}

}  // namespace

std::string text_report(const Log& log) {
  constexpr size_t kShownLines = 3;
  const Summary& summary = log.summary;
  std::string text = overview(summary);
  text += summary.pauses.empty() ? "\nThe log has no pause.\n" : heading("PAUSES");
  for (const Group& group : summary.pauses) {
    text += row(group.cause.empty() ? group.kind : format("{} ({})", group.kind, group.cause), group.durations);
  }
  if (summary.pauses.size() > 1) text += row("All", summary.all_pauses());
  if (!summary.phases.empty()) text += heading("CONCURRENT PHASES");
  for (const Group& group : summary.phases) text += row(group.kind, group.durations);
  for (const Finding& finding : find_problems(summary)) {
    text += format("\n{}\n{}  Try: {}\n", finding.title, indented_paragraph(finding.explanation), finding.option);
  }
  if (!log.warnings.empty()) text += '\n';
  for (const std::string& warning : log.warnings) text += warning + '\n';
  if (log.strange_lines != 0) text += format("\nNot understood: {} of {} lines\n", log.strange_lines, log.lines);
  for (size_t index = 0; index < std::min(kShownLines, log.first_strange_lines.size()); ++index) {
    const StrangeLine& line = log.first_strange_lines[index];
    text += format("  {}:{}: {}\n", line.file, line.number, std::string_view(line.text).substr(0, 100));
  }
  return printable(text);
}

}  // namespace dewar::tool::gcview
