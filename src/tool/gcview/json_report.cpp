#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "tool/gcview/findings.h"
#include "tool/gcview/report.h"

namespace dewar::tool::gcview {
namespace {

using Json = nlohmann::ordered_json;

constexpr const char* kScopeNames[] = {"young", "mixed", "full", "other"};
constexpr const char* kTroubleNames[kTroubles] = {"survivor_overflows", "promotion_failures",
                                                  "concurrent_mode_failures", "to_space_exhaustions",
                                                  "nearly_full_heaps"};

// These drop the digits that come from binary fractions and not from the log. What is unknown is null.
Json rounded(std::optional<double> value, double scale) {
  return value ? Json(std::round(*value * scale) / scale) : Json();
}
Json seconds(std::optional<double> value) { return rounded(value, 1e7); }
Json milliseconds(std::optional<double> value) {
  return rounded(value.transform([](double each) { return each * 1e3; }), 1e4);
}
Json bytes(std::optional<double> value) {
  return value ? Json(static_cast<uint64_t>(std::clamp(*value, 0.0, 1e19))) : Json();
}

Json describe(const Distribution& durations, Json named = Json::object()) {
  const bool has_any = durations.count() != 0;
  const auto if_any = [&](double value) { return has_any ? milliseconds(value) : Json(); };
  named["count"] = durations.count();
  named["total_ms"] = milliseconds(durations.total());
  named["mean_ms"] = if_any(durations.total() / static_cast<double>(has_any ? durations.count() : 1));
  constexpr std::pair<const char*, double> kPercentiles[] = {{"p50_ms", 50}, {"p90_ms", 90},    {"p95_ms", 95},
                                                             {"p99_ms", 99}, {"p999_ms", 99.9}, {"max_ms", 100}};
  for (const auto& [name, percent] : kPercentiles) named[name] = if_any(durations.percentile(percent));
  return named;
}

// Bounds run 0.01, 0.02, 0.05, 0.1 ms and so on, from the first bar that is used to the last.
Json histogram(const std::vector<Group>& groups) {
  const auto bound = [](size_t bar) {
    return std::array{1, 2, 5}[bar % 3] * std::pow(10, bar / 3) / 1e5;
  };  // NOLINT(bugprone-integer-division)
  std::vector<std::array<uint64_t, std::size(kScopeNames)>> bars;
  for (const Group& group : groups) {
    size_t bar = 0;
    for (const Distribution::Bin& bin : group.durations.sorted_bins()) {
      while (bin.longest >= bound(bar)) ++bar;
      bars.resize(std::max(bars.size(), bar + 1));
      bars[bar][static_cast<size_t>(group.scope)] += bin.count;
    }
  }
  Json rows = Json::array();
  for (size_t bar = 0; bar < bars.size(); ++bar) {
    if (rows.empty() && std::ranges::max(bars[bar]) == 0) continue;
    Json& row = rows.emplace_back(
        Json{{"from_ms", milliseconds(bar == 0 ? 0 : bound(bar - 1))}, {"below_ms", milliseconds(bound(bar))}});
    for (size_t scope = 0; scope < std::size(kScopeNames); ++scope) row[kScopeNames[scope]] = bars[bar][scope];
  }
  return rows;
}

Json describe_pauses(const Summary& summary) {
  std::vector<Group> kinds;
  Json causes = Json::array();
  for (const Group& group : summary.pauses) {
    const auto kind = std::ranges::find(kinds, group.kind, &Group::kind);
    (kind != kinds.end() ? *kind : kinds.emplace_back(Group{group.kind, "", group.scope}))
        .durations.add(group.durations);
    causes.push_back(describe(group.durations, {{"kind", group.kind}, {"cause", group.cause}}));
  }
  Json pauses = describe(summary.all_pauses());
  pauses["by_kind"] = Json::array();
  for (const Group& kind : kinds) pauses["by_kind"].push_back(describe(kind.durations, {{"kind", kind.kind}}));
  pauses["by_cause"] = std::move(causes);
  pauses["histogram"] = histogram(summary.pauses);
  for (size_t trouble = 0; trouble < kTroubles; ++trouble) pauses[kTroubleNames[trouble]] = summary.troubles[trouble];
  return pauses;
}

Json describe_flow(std::optional<double> total, const Summary& summary) {
  const auto rate = total && summary.seconds() ? std::optional(*total / *summary.seconds()) : std::nullopt;
  return {{"bytes", bytes(total)}, {"bytes_per_second", bytes(rate)}};
}

Json describe_peak(const Change& peak) {
  if (peak.before == 0 && peak.capacity == 0) return {};
  return {{"peak_bytes", bytes(peak.before)},
          {"peak_after_bytes", bytes(peak.after)},
          {"peak_capacity_bytes", bytes(peak.capacity)}};
}

Json describe_timeline(const Summary& summary) {
  const auto change = [](const std::optional<Change>& sizes) {
    return sizes ? Json{bytes(sizes->before), bytes(sizes->after), bytes(sizes->capacity)} : Json();
  };
  Json slices = Json::array();
  for (const Slice& slice : summary.timeline.items()) {
    Json longest = Json::object();
    for (size_t scope = 0; scope < slice.longest.size(); ++scope) {
      if (slice.longest[scope]) longest[kScopeNames[scope]] = milliseconds(slice.longest[scope]);
    }
    slices.push_back({{"start", seconds(slice.start)},
                      {"end", seconds(slice.end)},
                      {"paused_ms", milliseconds(slice.paused)},
                      {"longest_ms", std::move(longest)},
                      {"allocated", bytes(slice.allocated)},
                      {"promoted", bytes(slice.promoted)},
                      {"heap", change(slice.heap)},
                      {"young", change(slice.young)},
                      {"old", change(slice.old)}});
  }
  Json phases = Json::array();
  for (const Group& phase : summary.phases) {
    Json spans = Json::array();
    for (const Span& span : phase.spans.items()) spans.push_back({seconds(span.start), seconds(span.end)});
    phases.push_back(
        {{"name", phase.kind}, {"phases_per_span", phase.spans.group_size()}, {"spans", std::move(spans)}});
  }
  return {{"events_per_slice", summary.timeline.group_size()},
          {"slices", std::move(slices)},
          {"phases", std::move(phases)}};
}

}  // namespace

std::string json_report(const Log& log, JsonForm form) {
  const Summary& summary = log.summary;
  const Clock& clock = summary.clock;
  Json phases = Json::array(), findings = Json::array(), strange_lines = Json::array();
  for (const Group& phase : summary.phases) phases.push_back(describe(phase.durations, {{"name", phase.kind}}));
  for (const Finding& finding : find_problems(summary)) {
    findings.push_back({{"id", finding.id},
                        {"title", finding.title},
                        {"serious", finding.is_serious},
                        {"explanation", finding.explanation},
                        {"option", finding.option}});
  }
  for (const StrangeLine& line : log.first_strange_lines) {
    strange_lines.push_back({{"file", line.file}, {"line", line.number}, {"text", line.text}});
  }
  Json report{
      {"files", log.files},
      {"collector", summary.collector.empty() ? Json() : Json(summary.collector)},
      {"runs", clock.run() + 1},
      {"first_date", clock.has_time() ? rounded(clock.first_stamp()->date, 1e3) : Json()},
      {"start_seconds", clock.has_time() ? seconds(clock.start()) : Json()},
      {"seconds", seconds(summary.seconds())},
      {"throughput_percent", rounded(summary.throughput_percent(), 1e4)},
      {"allocation", describe_flow(summary.allocated, summary)},
      {"promotion", describe_flow(summary.promoted, summary)},
      {"heap", describe_peak(summary.peak_heap)},
      {"young", describe_peak(summary.peak_young)},
      {"old", describe_peak(summary.peak_old)},
      {"pauses", describe_pauses(summary)},
      {"concurrent_phases", std::move(phases)},
      {"findings", std::move(findings)},
      {"warnings", log.warnings},
      {"lines",
       {{"total", log.lines},
        {"not_understood", log.strange_lines},
        {"first_not_understood", std::move(strange_lines)}}},
  };
  const bool has_timeline = form == JsonForm::FiguresAndTimeline;
  if (has_timeline) report["timeline"] = describe_timeline(summary);
  return report.dump(has_timeline ? -1 : 2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace dewar::tool::gcview
