#include "tool/gcview/reader.h"

#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <memory>

#include "base/format.h"
#include "base/function_ref.h"
#include "base/system.h"
#include "base/text.h"
#include "tool/gcview/classic_parser.h"
#include "tool/gcview/scanning.h"
#include "tool/gcview/unified_parser.h"

namespace dewar::tool::gcview {
namespace {

constexpr size_t kBlockBytes = 256 * kKiB;  // A longer line is read as several.

class LogParser {
 public:
  explicit LogParser(Log& log) : log_(log), unified_(log.summary), classic_(log.summary) {}

  // Calls `goes_on` after each block, with the position in the file. Plain and gzipped files are read alike.
  std::expected<void, std::string> read(const std::string& path, FunctionRef<bool(size_t)> goes_on) {
    const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(
        path == "-" ? gzdopen(dup(STDIN_FILENO), "rb") : gzopen(path.c_str(), "rbe"), gzclose);
    if (!file) return std::unexpected(format("cannot read {}: {}", path, std::strerror(errno)));
    log_.files.push_back(path);
    line_number_ = 0;
    std::string buffer(kBlockBytes, '\0');
    size_t kept = 0;
    for (int got = 0; (got = gzread(file.get(), &buffer[kept], kBlockBytes - kept)) > 0;) {
      std::string_view text(buffer.data(), kept + got);
      if (line_number_ == 0 && (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff"))) {
        return std::unexpected(format("{0} is in UTF-16; try `iconv -f UTF-16 {0} | dewar gcview -`", path));
      }
      if (line_number_ == 0) take_prefix(text, "\xef\xbb\xbf");
      // Where a file was truncated under a running VM, a hole of zeros comes before the next line.
      while (text.starts_with('\0')) text.remove_prefix(1);
      const char ending = text.contains('\n') ? '\n' : '\r';
      for (size_t end = 0; (end = text.find(ending)) != std::string_view::npos; text.remove_prefix(end + 1)) {
        parse(text.substr(0, end));
      }
      if (text.size() == kBlockBytes) parse(std::exchange(text, {}));
      kept = text.size();
      if (kept != 0) std::memmove(buffer.data(), text.data(), kept);
      if (!goes_on(gzoffset(file.get()))) return {};
    }
    int error = Z_OK;
    const std::string problem = gzerror(file.get(), &error);
    if (error != Z_OK && error != Z_BUF_ERROR) return std::unexpected("cannot read " + problem);
    if (error == Z_BUF_ERROR) log_.warnings.push_back(format("{} is cut off.", path));
    if (kept != 0) parse({buffer.data(), kept});
    return {};
  }

  void finish() {
    unified_.finish();
    classic_.finish();
  }

 private:
  void parse(std::string_view line) {
    constexpr size_t kShownLines = 20, kShownLength = 240;
    ++log_.lines;
    ++line_number_;
    const std::string_view content = trimmed(line);
    if (content.empty()) return;
    line = {line.begin(), content.end()};
    if (unified_.parse(content) || classic_.parse(line) || parse_after_prefix(content)) return;
    if (++log_.strange_lines <= kShownLines) {
      log_.first_strange_lines.push_back({log_.files.back(), line_number_, std::string(line.substr(0, kShownLength))});
    }
  }

  // A log collector's prefix, or the program's own unfinished line, may stand before the decorations.
  bool parse_after_prefix(std::string_view line) {
    const size_t tags = line.find("][gc");
    if (tags == std::string_view::npos) return false;
    size_t start = line.rfind('[', tags);
    while (start != std::string_view::npos && start > 0 && line[start - 1] == ']') start = line.rfind('[', start - 1);
    return start != std::string_view::npos && start > 0 && unified_.parse(line.substr(start));
  }

  Log& log_;
  UnifiedParser unified_;
  ClassicParser classic_;
  uint64_t line_number_ = 0;
};

struct Source {
  std::string path;
  struct stat status{};
  Clock clock;  // After its first lines.

  [[nodiscard]] bool is(const struct stat& other) const {
    return status.st_dev == other.st_dev && status.st_ino == other.st_ino;
  }
};

// The numbers of rotated files wrap around, so their names say nothing. Dates are the best guide. Uptimes serve within
// one run of the VM, and the files' own times are the last resort.
void put_in_order(std::vector<Source>& sources) {
  if (sources.size() < 2) return;
  if (!std::ranges::all_of(sources, [](const Source& source) { return S_ISREG(source.status.st_mode); })) return;
  bool all_have_dates = true, all_have_uptimes = true;
  size_t runs = 0;
  for (Source& source : sources) {
    Log start;
    LogParser parser(start);
    // A fault is reported when the file is read in earnest.
    if (!parser.read(source.path, [&](size_t) { return !start.summary.clock.has_time(); })) return;
    source.clock = start.summary.clock;
    runs += source.clock.announced_runs();
    if (!source.clock.has_time()) continue;
    all_have_dates &= source.clock.first_stamp()->date.has_value();
    all_have_uptimes &= source.clock.first_stamp()->uptime.has_value();
  }
  std::ranges::sort(sources, {}, [&](const Source& source) {
    const Stamp stamp = source.clock.first_stamp().value_or(Stamp{});
    const auto first = all_have_dates ? stamp.date : all_have_uptimes && runs <= 1 ? stamp.uptime : std::nullopt;
    return std::tuple(first, source.status.st_mtim.tv_sec, source.status.st_mtim.tv_nsec, source.path);
  });
}

// They are not read unasked, because they may be from earlier runs.
std::optional<std::string> mention_rotated_files(const std::vector<Source>& sources) {
  glob_t found{};
  glob((sources[0].path + ".[0-9]*").c_str(), 0, nullptr, &found);
  const size_t count = found.gl_pathc;
  globfree(&found);
  if (sources.size() > 1 || count == 0) return std::nullopt;
  return format("{} rotated file{} beside it; {}* would read all.", count, count == 1 ? " lies" : "s lie",
                sources[0].path);
}

class ProgressBar {
 public:
  explicit ProgressBar(size_t total) : total_(isatty(STDERR_FILENO) != 0 ? total : 0) {}
  ~ProgressBar() {
    if (percent_ != 0) write_error("\r\033[K");
  }

  void show(size_t done) {
    constexpr size_t kWidth = 40;
    const size_t percent = total_ == 0 ? 0 : std::min<size_t>(100, 100 * done / total_);
    if (std::exchange(percent_, percent) == percent) return;
    write_error(format("\rReading [{:{}}] {:3}%", std::string(percent * kWidth / 100, '#'), kWidth, percent));
  }

 private:
  size_t total_;
  size_t percent_ = 0;
};

}  // namespace

std::expected<Log, std::string> read_log(std::span<char* const> paths) {
  std::vector<Source> sources;
  size_t total = 0;
  for (const char* path : paths) {
    Source source{path};
    if (source.path != "-" && stat(path, &source.status) != 0) {
      return std::unexpected(format("cannot read {}: {}", path, std::strerror(errno)));
    }
    if (std::ranges::any_of(sources, [&](const Source& other) { return other.is(source.status); })) continue;
    total += source.status.st_size;
    sources.push_back(std::move(source));
  }
  put_in_order(sources);

  Log log;
  LogParser parser(log);
  ProgressBar progress(total);
  size_t done = 0;
  for (const Source& source : sources) {
    const auto outcome = parser.read(source.path, [&](size_t position) {
      progress.show(done + position);
      return true;
    });
    if (!outcome) return std::unexpected(outcome.error());
    done += source.status.st_size;
  }
  parser.finish();
  if (auto mention = mention_rotated_files(sources)) log.warnings.push_back(std::move(*mention));
  if (const uint64_t count = log.summary.unfinished_pauses) {
    log.warnings.push_back(
        format("{} cut off, and left out.", count == 1 ? "A pause is" : format("{} pauses are", count)));
  }
  if (log.summary.clock.run() > 0) {
    log.warnings.push_back(
        format("The log holds {} runs of the VM, which are put end to end.", log.summary.clock.run() + 1));
  }
  if (!log.summary.clock.has_time()) {
    log.warnings.emplace_back("The log has no time stamps, so there are no rates; -XX:+PrintGCTimeStamps adds them.");
  }
  return log;
}

}  // namespace dewar::tool::gcview
