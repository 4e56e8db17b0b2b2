// `dewar trace`: runs a program, and makes a page of its steps. See docs/trace.md.
#include "tool/command.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <nlohmann/json.hpp>
#include <thread>

#include "base/files.h"
#include "base/format.h"
#include "base/system.h"
#include "base/text.h"
#include "tool/page.h"
#include "tool/programs.h"
#include "tool/trace/sources.h"

namespace dewar::tool {
namespace {

using Json = nlohmann::json;

constexpr uint64_t kDefaultSteps = 10'000;

struct Recording {
  std::string records;  // With commas between them.
  std::vector<std::string> source_names;
  size_t steps = 0;
  std::string limit;  // The one that ended it, if any did.

  void add(std::string_view line) {
    records.append(records.empty() ? "" : ",\n").append(line);
    if (line.starts_with(R"(["step")") || line.starts_with(R"(["collection")")) ++steps;
    const bool is_source = line.starts_with(R"(["source")");
    if (!is_source && !line.starts_with(R"(["end")")) return;
    const Json record = Json::parse(line, nullptr, false);
    if (record.is_discarded()) return;  // The name has half a surrogate pair, and so names no file.
    (is_source ? source_names.emplace_back() : limit) = record[1];
  }
};

// Up to its end, or the VM's. A line that was cut short is dropped.
Recording read_recording(const Descriptor& pipe) {
  Recording recording;
  std::string unread;
  char buffer[64 * kKiB];
  for (ssize_t count = 0;
       recording.limit.empty() && (count = TEMP_FAILURE_RETRY(read(pipe.number(), buffer, sizeof buffer))) > 0;) {
    unread.append(buffer, count);
    std::string_view rest = unread;
    while (rest.contains('\n')) recording.add(take_until(rest, '\n'));
    unread.erase(0, unread.size() - rest.size());
  }
  return recording;
}

std::string command_line_of(Words words) {
  std::string text = "java";
  for (const char* word : words) text += format(" {}", word);
  return text;
}

int write_trace(const Arguments& arguments, const Recording& recording, const std::string& output) {
  if (recording.steps == 0) {
    const bool is_narrowed = arguments.has("--from") || arguments.has("--only");
    return complain(format("no page is written, since {}",
                           is_narrowed ? "no method that was asked for has run; a pattern is Class::method"
                                       : "none of the program's own methods has run"));
  }
  const SourceFinder finder(arguments.text("--sources").value_or(""), arguments.operands());
  Json sources = Json::object();
  for (const std::string& name : recording.source_names) {
    if (const auto text = finder.find(name)) sources[name] = *text;
  }
  const std::string command = command_line_of(arguments.operands());
  const auto dump = [](const Json& value) { return value.dump(-1, ' ', false, Json::error_handler_t::replace); };
  const std::string data =
      format(R"({{"command":{},"sources":{},"records":[{}]}})", dump(command), dump(sources), recording.records);
  const int status =
      write_page(output, {"Trace of " + command,
                          {"trace/page.css", "trace/page.html", "chart.min.js", "trace/recording.js",
                           "trace/wording.js", "trace/execution.js", "trace/heap.js", "trace/collection.js",
                           "trace/method_area.js", "trace/memory_model.js", "trace/page.js"},
                          data});
  if (status != 0) return status;
  const std::string limit = recording.limit == "steps" ? format("the step limit (--steps {})",
                                                                arguments.number("--steps").value_or(kDefaultSteps))
                                                       : "the size limit";
  write_error(
      format("dewar: wrote {} with {} steps{}\n", output, recording.steps,
             recording.limit.empty() ? "" : format(". The recording ended at {}; the program goes on.", limit)));
  return 0;
}

int trace(const Arguments& arguments) {
  const std::string output = arguments.text("--output").value_or("trace.html");
  const uint64_t steps = arguments.number("--steps").value_or(kDefaultSteps);
  if (steps == 0 || steps > INT32_MAX) return complain(format("--steps must be from 1 to {}", INT32_MAX), kWrongUsage);
  if (const int status = check_page_path(output, arguments.operands(), "one of the program's arguments")) return status;
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) return complain(format("cannot make a pipe: {}", std::strerror(errno)));
  const Descriptor reading(ends[0]);
  Descriptor writing(ends[1]);

  std::vector<std::string> words{format("-XX:TraceFile=/proc/{}/fd/{}", getpid(), writing.number()),
                                 format("-XX:TraceSteps={}", steps)};
  if (const auto from = arguments.text("--from")) words.push_back("-XX:TraceFrom=" + *from);
  if (const auto only = arguments.text("--only")) words.push_back("-XX:TraceOnly=" + *only);
  words.insert(words.end(), arguments.operands().begin(), arguments.operands().end());
  // The page is there as soon as the recording ends, for a program that never does.
  int page_status = 0;
  std::thread writer([&] { page_status = write_trace(arguments, read_recording(reading), output); });
  const int status = run_java(std::move(words));
  writing = {};
  writer.join();
  return status != 0 ? status : page_status;
}

constexpr Option kOptions[] = {
    {"--output", "-o", Option::Kind::File, "FILE", "the page to write; trace.html unless given"},
    {"--steps", {}, Option::Kind::Number, "N", "end the recording after this many steps; 10000 unless given"},
    {"--from", {}, Option::Kind::Text, "PATTERN", "begin it at the first call of such a method"},
    {"--only", {}, Option::Kind::Text, "PATTERN", "step through only such methods"},
    {"--sources", {}, Option::Kind::File, "PATH", "folders to look for source files in, with colons between them"},
};

}  // namespace

constexpr Command kTraceCommand{
    .name = "trace",
    .operands = "[--] JAVA_ARGUMENT...",
    .summary = "Run a program, and write a page that steps through it bytecode by bytecode.",
    .run = trace,
    .options = kOptions,
    .details =
        "For example: `dewar trace -o trace.html -- Example.java`, or `dewar trace -- -cp classes Main`. The page is\n"
        "one HTML file. It shows the frames, the heap, the method area, collections and the memory model's actions.\n"
        "Compile with `javac -g` to see the names of locals.\n"
        "\n"
        "At the step limit the page is written, and the program goes on unrecorded. Its exit status is passed on.\n"
        "A PATTERN is a list such as `com.example.Parser::parse*,*::main`.\n"};

}  // namespace dewar::tool
