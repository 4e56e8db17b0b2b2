// `dewar gcview`: reports on a collector's log. See docs/gcview.md.
#include "tool/command.h"

#include "base/format.h"
#include "base/system.h"
#include "tool/gcview/report.h"
#include "tool/page.h"

namespace dewar::tool {
namespace {

int view(const Arguments& arguments) {
  using namespace gcview;
  const auto output = arguments.text("--output");
  if (const int status = output ? check_page_path(*output, arguments.operands(), "a log to be read") : 0) return status;
  const auto log = read_log(arguments.operands());
  if (!log) return complain(log.error());
  const Summary& summary = log->summary;
  if (summary.pauses.empty() && summary.phases.empty() && summary.collector.empty()) {
    const std::string why =
        log->lines == 0 ? "it is empty" : format("{} of {} lines are not understood", log->strange_lines, log->lines);
    return complain(
        format("{} holds no collection: {}. `java -Xlog:gc*:file=gc.log` writes a log.", log->files[0], why));
  }

  if (output) {
    const std::string title = "Garbage collection in " + log->files.back();
    const std::string data = json_report(*log, JsonForm::FiguresAndTimeline);
    const int status =
        write_page(*output, {title, {"gcview/page.css", "gcview/page.html", "chart.min.js", "gcview/page.js"}, data});
    if (status != 0) return status;
  }
  if (arguments.has("--json") || arguments.has("--timeline")) {
    write_output(json_report(*log, arguments.has("--timeline") ? JsonForm::FiguresAndTimeline : JsonForm::Figures));
  } else {
    write_output(text_report(*log) + (output ? format("\nWrote {}\n", *output) : ""));
  }
  return 0;
}

constexpr Option kOptions[] = {
    {"--output", "-o", Option::Kind::File, "FILE", "also write a page with charts, as one HTML file"},
    {.name = "--json", .summary = "print the figures as JSON"},
    {.name = "--timeline", .summary = "print that JSON with the points of the charts"},
};

}  // namespace

constexpr Command kGcViewCommand{
    .name = "gcview",
    .operands = "LOG...",
    .summary = "Report on a garbage collection log, from Dewar or HotSpot.",
    .run = view,
    .options = kOptions,
    .details =
        "LOG is what `java -Xlog:gc*:file=LOG` or `java -Xloggc:LOG -XX:+PrintGCDetails` wrote. It may be gzipped,\n"
        "or be - for standard input. Name all the files of a rotated log, in any order: `dewar gcview gc.log*`.\n"};

}  // namespace dewar::tool
