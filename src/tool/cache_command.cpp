// `dewar cache`: looks at, empties and fills the user's cache folder. See docs/cache.md.
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "archive/cache/folder.h"
#include "archive/cache/report.h"
#include "archive/cache/writer.h"
#include "base/calendar.h"
#include "base/format.h"
#include "base/options.h"
#include "base/system.h"
#include "tool/command.h"
#include "tool/programs.h"

namespace dewar::tool {
namespace {

constexpr int64_t kSecond = 1'000'000'000, kDay = kSecond * 24 * 60 * 60;

std::string describe_size(size_t bytes) { return format("{:.1f} MB", static_cast<double>(bytes) / kMiB); }

std::string describe_time(int64_t nanoseconds) { return format_time(nanoseconds, "%F %T"); }

struct Listed {
  CacheFile file;
  EntryFile entries;
  std::optional<Report> report;

  [[nodiscard]] bool is_unusable() const {
    return file.kind == CacheFile::Kind::Program && entries.state() != FileState::Usable;
  }
  [[nodiscard]] std::string label() const {
    if (file.kind == CacheFile::Kind::Snapshot) return "(boot snapshot)";
    if (file.kind == CacheFile::Kind::Base) return "(base cache)";
    if (file.kind == CacheFile::Kind::Unfinished) return "(unfinished)";
    if (entries.state() == FileState::Untrusted) return "(not used: another user could have written it)";
    if (entries.state() == FileState::Unreadable) return "(unreadable)";
    return report ? report->program : "(damaged)";
  }
  [[nodiscard]] size_t count_of(EntryKind kind) const {
    return std::ranges::count_if(entries.slots(),
                                 [&](const EntrySlot& slot) { return slot.offset != 0 && slot.kind == kind; });
  }
};

std::vector<Listed> examine(const std::string& folder) {
  std::vector<Listed> all;
  for (CacheFile& file : list_cache_files(folder)) {
    EntryFile entries;
    if (file.kind == CacheFile::Kind::Program) entries = EntryFile(open_trusted_file(file.path), std::nullopt);
    auto report = report_in(entries);
    all.push_back({std::move(file), std::move(entries), std::move(report)});
  }
  return all;
}

int with_folder(FunctionRef<int(const std::string&)> work) {
  const auto folder = user_cache_folder(FolderUse::Write);
  return folder ? work(*folder) : complain("no cache is used: " + folder.error());
}

// Waits for a writer that is at work.
int with_locked_folder(FunctionRef<int(const std::string&)> work) {
  return with_folder([&](const std::string& folder) {
    const Descriptor lock = lock_cache_folder(folder, WhenBusy::Wait);
    return lock ? work(folder) : complain(format("cannot change {}: {}", folder, std::strerror(errno)));
  });
}

// So that what the last run learned is shown. Nobody writes in a folder that cannot be locked.
std::vector<Listed> examine_when_written(const std::string& folder) {
  const Descriptor lock = lock_cache_folder(folder, WhenBusy::Wait);
  return examine(folder);
}

int list(const Arguments& /*arguments*/) {
  return with_folder([](const std::string& folder) {
    constexpr std::string_view kRow = "{:19}  {:>9}  {:>7}  {:>9}  {}\n";
    std::string text = format(kRow, "LAST USED", "SIZE", "CLASSES", "WITH CODE", "PROGRAM");
    size_t total = 0;
    for (const Listed& each : examine_when_written(folder)) {
      text += format(kRow, describe_time(each.file.last_use), describe_size(each.file.size),
                     each.count_of(EntryKind::Image), each.count_of(EntryKind::Code), each.label());
      total += each.file.size;
    }
    write_output(printable(text + format("{} in {}\n", describe_size(total), folder)));
    return 0;
  });
}

// A jar is known by its name alone, with a star for each number.
bool is_named(const Listed& each, std::string_view program) {
  return each.label().contains(program) || each.label().contains(name_of_jar(program));
}

int explain(const Arguments& arguments) {
  const Words words = arguments.operands();
  return with_folder([&](const std::string& folder) {
    const std::vector<Listed> all = examine_when_written(folder);
    const auto found = std::ranges::find_if(all, [&](const Listed& each) {
      return each.file.kind == CacheFile::Kind::Program && (words.empty() || is_named(each, words[0]));
    });
    const bool is_writable = access(folder.c_str(), W_OK) == 0;
    if (found == all.end()) {
      return complain(format("{} has nothing for {}: {}", folder, words.empty() ? "any program" : words[0],
                             is_writable ? "it has not run, ran with -Xshare:off, ended while another program's writer "
                                           "was at work, or was evicted"
                                         : "the folder is read-only"));
    }
    std::string text = format("{} in {}\n", found->label(), found->file.path);
    if (found->report) {
      // A save gives the file its save time, so any other was set by a run.
      const int64_t save_time = found->entries.header().save_time;
      if (found->file.last_use > save_time) {
        text += format(
            "The last run, at {}, saved nothing: it found nearly all that it needed, or another writer was at work.\n",
            describe_time(found->file.last_use));
      }
      text += format("The run that saved it, at {}:\n{}", describe_time(save_time), found->report->explanation);
    }
    write_output(printable(text) + (is_writable ? "" : "The folder is read-only, so runs leave no trace in it.\n"));
    return 0;
  });
}

int remove_files(size_t most_bytes, FunctionRef<bool(const Listed&)> is_unwanted) {
  return with_locked_folder([&](const std::string& folder) {
    std::vector<CacheFile> removed;
    int status = 0;
    for (const Listed& each : examine(folder)) {
      if (!is_unwanted(each)) continue;
      if (unlink(each.file.path.c_str()) == 0) {
        removed.push_back(each.file);
      } else {
        status = complain(format("cannot remove {}: {}", each.file.path, std::strerror(errno)));
      }
    }
    std::ranges::move(evict(folder, most_bytes), std::back_inserter(removed));
    size_t total = 0;
    for (const CacheFile& file : removed) total += file.size;
    write_output(
        format("Removed {} file{}, {}\n", removed.size(), removed.size() == 1 ? "" : "s", describe_size(total)));
    return status;
  });
}

int prune(const Arguments& arguments) {
  const uint64_t days = arguments.number("--days").value_or(30);
  const uint64_t most_bytes = arguments.number("--max-size").value_or(options.MaxCacheSize);
  const int64_t now = wall_clock_nanoseconds();
  return remove_files(most_bytes, [&](const Listed& each) {
    return each.is_unusable() || std::cmp_greater_equal((now - each.file.last_use) / kDay, days);
  });
}

int clear(const Arguments& arguments) {
  const Words words = arguments.operands();
  return remove_files(SIZE_MAX, [&](const Listed& each) { return words.empty() || is_named(each, words[0]); });
}

bool let_all_read(const std::string& folder, const std::vector<CacheFile>& files) {
  return chmod(folder.c_str(), 0755) == 0 &&
         std::ranges::all_of(files, [](const CacheFile& file) { return chmod(file.path.c_str(), 0644) == 0; });
}

int warm(const Arguments& arguments) {
  const auto save_times = [](const std::string& folder) {
    std::vector<int64_t> times;
    for (const Listed& each : examine(folder)) times.push_back(each.entries.header().save_time);
    std::erase(times, 0);
    std::ranges::sort(times);
    return times;
  };
  std::vector<int64_t> before;
  if (const int status = with_locked_folder([&](const std::string& folder) {
        before = save_times(folder);
        return 0;
      })) {
    return status;
  }
  setenv(kWarmingVariable, "1", 1);
  const int status = run_program({arguments.operands().begin(), arguments.operands().end()});
  const int own_status = with_locked_folder([&](const std::string& folder) {
    if (arguments.has("--shared") && !let_all_read(folder, list_cache_files(folder))) {
      return complain(format("cannot share {}: {}", folder, std::strerror(errno)));
    }
    if (status != 0 || save_times(folder) != before) return 0;
    return complain(format("the command saved nothing in {}; does it run Dewar's java?", folder));
  });
  return status != 0 ? status : own_status;
}

constexpr Option kPruneOptions[] = {
    {"--days", "", Option::Kind::Number, "N", "remove files that have not been used for N days (default 30)"},
    {"--max-size", "", Option::Kind::Number, "SIZE",
     "then remove the least recently used, down to SIZE, such as 100m (default 512m)"},
};
constexpr Option kWarmOptions[] = {
    {.name = "--shared", .summary = "let all users read the cache; they use it if it belongs to root"},
};

constexpr Command kParts[] = {
    {"list", "", "List the programs in the cache, the most recently used first.", list},
    {.name = "explain",
     .operands = "[PROGRAM]",
     .summary = "Say what the last run of a program missed, and why.",
     .run = explain,
     .details = "PROGRAM is a jar, or a part of a name that `list` shows. Without it, the program that ran last.\n"},
    {"prune", "", "Remove damaged and old files.", prune, kPruneOptions},
    {"clear", "[PROGRAM]", "Remove everything, or the files of one program.", clear},
    {.name = "warm",
     .operands = "[--] COMMAND...",
     .summary = "Run a command, and return once its cache is complete.",
     .run = warm,
     .options = kWarmOptions,
     .details = "COMMAND is a command line such as `java -jar app.jar`. The exit status is the command's.\n"},
};

}  // namespace

constexpr Command kCacheCommand{.name = "cache",
                                .operands = "COMMAND",
                                .summary = "Look at, empty or fill the application cache.",
                                .parts = kParts,
                                .details = "The cache is in $XDG_CACHE_HOME/dewar, or else in ~/.cache/dewar.\n"};

}  // namespace dewar::tool
