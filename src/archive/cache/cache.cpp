// Opens the program's cache, serves compiled code from it, and decides when to save.
#include "archive/cache/cache.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cstdlib>

#include "archive/build_identity.h"
#include "archive/cache/class_note.h"
#include "archive/cache/folder.h"
#include "archive/cache/saving.h"
#include "archive/cache/store.h"
#include "archive/cache/writer.h"
#include "base/arguments.h"
#include "base/log.h"
#include "base/options.h"
#include "compiler/stored_code.h"
#include "runtime/classes/instrumentation.h"
#include "runtime/threads/threads.h"

namespace dewar {
namespace {

// In microseconds, as for Store::note_miss(). A save must gain each later run this much, and more if the file is large.
constexpr uint64_t kCompilationCost = 300, kLeastGain = 500, kGainWorthWaitingFor = 500'000;
constexpr size_t kFileBytesPerGain = 8 * kKiB;
constexpr int64_t kLongestSaveInterval = int64_t{15} * 60 * 1000;

struct Run {
  std::string jdk_home;
  std::string program;
  std::string folder;  // Empty if there is none to use, or with -XX:CacheFile.
  bool is_warming = false;
};
Run* run = nullptr;

// The main class or the jar. Programs of one name merely share a file.
std::string name_program() {
  const std::string_view command = given_property("sun.java.command");
  if (command.empty()) return program_invocation_short_name;
  const std::string_view jar = given_property("java.class.path");
  if (!jar.contains('.') || jar == "." || !(std::string(command) + ' ').starts_with(std::string(jar) + ' ')) {
    return std::string(command.substr(0, command.find(' ')));
  }
  return name_of_jar(jar);
}

uint64_t missed_microseconds() { return the_store->missed_microseconds() + (kCompilationCost * unsaved_code_weight()); }

bool is_worth_saving(uint64_t gain) {
  const EntryFile& file = the_store->own_file();
  if (file.state() != FileState::Usable || the_store->damaged_count() != 0) return gain > 0;
  return gain >= kLeastGain + (file.header().file_size / kFileBytesPerGain);
}

void save_or_exit(Thread& thread) {
  if (!save_cache(thread, run->program, run->folder)) _exit(1);
}

void save_and_wait(Thread& thread) {
  const Descriptor lock = run->folder.empty() ? Descriptor() : lock_cache_folder(run->folder, WhenBusy::Wait);
  if ((!run->folder.empty() && !lock) || !run_in_awaited_writer([&] { save_or_exit(thread); })) {
    LOG(Warning, Cache, "Could not write {}", the_store->own_path());
  }
}

ino_t own_file_number() {
  struct stat status{};
  return stat(the_store->own_path().c_str(), &status) == 0 ? status.st_ino : 0;
}

void sleep_safely(Thread& thread, int64_t milliseconds) {
  const SafeRegion safe(thread);
  timespec left{milliseconds / 1000, milliseconds % 1000 * 1'000'000};
  while (nanosleep(&left, &left) != 0) {
  }
}

// For a program that will be killed. Nobody waits for a writer, so a file that has been replaced is the sign of
// success.
void save_now_and_then(Thread& thread) {
  uint64_t saved = 0;
  uint64_t attempted = 0;
  ino_t file_at_attempt = 0;
  for (int64_t interval = options.CacheSaveInterval;;
       interval = std::max(interval, std::min(2 * interval, kLongestSaveInterval))) {
    sleep_safely(thread, interval);
    if (own_file_number() != file_at_attempt) saved = attempted;
    const uint64_t missed = missed_microseconds();
    if (!is_worth_saving(missed - std::min(missed, saved))) continue;
    file_at_attempt = own_file_number();
    run_in_pause(thread, [&] {
      if (!is_instrumented && run_in_background_writer([&] { save_or_exit(thread); })) attempted = missed;
    });
  }
}

}  // namespace

void open_cache(const std::string& java_home) {
  run = new Run{java_home};
  if (!options.UseSharedSpaces) return;
  run->program = name_program();
  if (!options.CacheFile.empty()) {
    the_store = new Store(std::string(options.CacheFile), "", "", this_build());
  } else {
    std::string path;
    std::string remade_base;
    if (auto folder = user_cache_folder(FolderUse::Write)) {
      run->folder = std::move(*folder);
      run->is_warming = secure_getenv(kWarmingVariable) != nullptr;
      const Digest name = Digester().add(run->program).add_value(this_build()).finish();
      path = format("{}/{:016x}{}", run->folder, name.words[0], kProgramSuffix);
      remade_base = remade_file(run->folder, kBaseSuffix);
    } else {
      LOG(Info, Cache, "No cache folder is used: {}", folder.error());
    }
    the_store = new Store(path, java_home + "/lib/server/base.cache", remade_base, this_build());
  }
  start_keeping_code();
}

void start_saving_periodically() {
  constexpr size_t kStackBytes = 256 * kKiB;
  if (run->folder.empty() || options.CacheSaveInterval == 0) return;
  start_internal_thread("Cache saver", kStackBytes, save_now_and_then);
}

const Digest& this_build() { return build_identity(run->jdk_home); }

std::string remade_file(const std::string& folder, std::string_view suffix) {
  return format("{}/{:016x}{}", folder, this_build().words[0], suffix);
}

Bytes stored_code_of(const Class& klass) {
  if (!may_be_stored(klass)) return {};
  return the_store->find({EntryKind::Code, std::bit_cast<Digest>(fingerprint_of(klass))}).value_or(Bytes());
}

void note_reading_of_stored_code() {
  constexpr uint32_t kReadingsPerRelease = 256;
  static uint32_t readings = 0;
  if ((fetch_add(readings, 1) + 1) % kReadingsPerRelease == 0) the_store->release_code_pages();
}

void close_cache(Thread& thread) {
  if (the_store == nullptr || the_store->own_path().empty() || is_instrumented) return;
  LOG(Info, Cache, "Used {} entries of {}, and missed about {} microseconds of work", the_store->used_count(),
      the_store->own_path(), missed_microseconds());
  end_guard();  // It would last as long as the writer.
  if (run->folder.empty() || run->is_warming) {
    save_and_wait(thread);
  } else if (the_store->damaged_count() != 0 || is_worth_saving(missed_microseconds())) {
    // A daemon ends just after the client that stops it, and would lose to the client's writer every time.
    const WhenBusy when_busy = missed_microseconds() >= kGainWorthWaitingFor ? WhenBusy::Wait : WhenBusy::GiveUp;
    run_in_background_writer([&] { save_or_exit(thread); }, when_busy);
  }
}

}  // namespace dewar
