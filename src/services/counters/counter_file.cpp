// Version 2.0 of the format: a prologue, then entries, each a header, a name and a value. A VM holds a lock on its
// file, so one that nobody has locked and whose process is gone was left by a VM that was killed.
#include "services/counters/counter_file.h"

#include <dirent.h>
#include <fcntl.h>
#include <pwd.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>
#include <vector>

#include "base/files.h"
#include "base/format.h"
#include "base/mutex.h"
#include "base/text.h"
#include "services/published_files.h"

namespace dewar {
namespace {

struct Prologue {
  uint8_t magic[4] = {0xca, 0xfe, 0xc0, 0xc0};
  uint8_t is_little_endian = 1, major_version = 2, minor_version = 0, is_ready = 1;
  uint32_t used_bytes = 0, overflow_bytes = 0;
  int64_t modification_ticks = 0;
  uint32_t first_entry = sizeof(Prologue), entry_count = 0;
};

// Offsets count from the header.
struct EntryHeader {
  uint32_t bytes, name_offset, vector_length;
  char type;
  bool is_supported;  // As an interface.
  Counter::Units units;
  Counter::Change change;
  uint32_t value_offset;
};
static_assert(sizeof(Prologue) == 32 && sizeof(EntryHeader) == 20);

constexpr size_t kLeastVaryingText = 80;

Mutex file_lock;
bool was_attempted GUARDED_BY(file_lock) = false;
char* mapping GUARDED_BY(file_lock) = nullptr;

std::string lay_out(std::span<const Counter> counters) {
  std::string bytes(sizeof(Prologue), '\0');
  for (const Counter& counter : counters) {
    const std::string name = format("{}{}", counter.group, counter.name);
    const bool is_text = counter.units == Counter::Units::Text;
    const size_t least_text = counter.change == Counter::Change::Never ? 0 : kLeastVaryingText;
    const auto length = static_cast<uint32_t>(is_text ? std::max(counter.text.size(), least_text) + 1 : 0);
    const auto value_offset = static_cast<uint32_t>(align_up(sizeof(EntryHeader) + name.size() + 1, sizeof(int64_t)));
    const auto size = static_cast<uint32_t>(value_offset + align_up(std::max(length, 1U), sizeof(int64_t)));
    const EntryHeader header{size,          sizeof header,  length,      is_text ? 'B' : 'J', name.starts_with("java."),
                             counter.units, counter.change, value_offset};
    bytes.resize(bytes.size() + size);
    char* entry = &bytes[bytes.size() - size];
    std::memcpy(entry, &header, sizeof header);
    name.copy(entry + sizeof header, name.size());
  }
  const Prologue prologue{.used_bytes = static_cast<uint32_t>(bytes.size()),
                          .entry_count = static_cast<uint32_t>(counters.size())};
  std::memcpy(bytes.data(), &prologue, sizeof prologue);
  return bytes;
}

// `layout` is our own copy, since anybody of this user can write to the file.
void store_values(const std::string& layout, std::span<const Counter> counters, char* file) {
  size_t at = sizeof(Prologue);
  for (const Counter& counter : counters) {
    EntryHeader header{};
    std::memcpy(&header, &layout[at], sizeof header);
    char* value = file + at + header.value_offset;
    if (header.vector_length == 0) {
      store_relaxed(*reinterpret_cast<int64_t*>(value), counter.number);
    } else if (file == layout.data() || counter.change != Counter::Change::Never) {
      value[counter.text.copy(value, header.vector_length - 1)] = '\0';
    }
    at += header.bytes;
  }
}

std::string name_of_user(uid_t user) {
  std::vector<char> storage(16 * kKiB);
  passwd entry{};
  passwd* found = nullptr;
  getpwuid_r(user, &entry, storage.data(), storage.size(), &found);
  return found != nullptr ? found->pw_name : format("{}", user);
}

std::string folder_of(std::string_view user) { return format("{}/hsperfdata_{}", kToolFolder, user); }

// None unless it is this user's alone to write, and no link.
Descriptor open_own_folder(const std::string& path) {
  mkdir(path.c_str(), 0755);
  Descriptor folder(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
  struct stat status{};
  const bool is_own = folder && fstat(folder.number(), &status) == 0 && status.st_uid == geteuid() &&
                      (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
  return is_own ? std::move(folder) : Descriptor();
}

void remove_stale_files(int folder) {
  DIR* listing = fdopendir(openat(folder, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (listing == nullptr) return;
  while (const dirent* entry = readdir(listing)) {
    const auto process = static_cast<pid_t>(std::min<uint64_t>(parse_size(entry->d_name).value_or(0), INT32_MAX));
    if (process == 0 || (process != getpid() && (kill(process, 0) == 0 || errno != ESRCH))) continue;
    // The lock protects a VM of another container that shares this folder.
    const Descriptor file(openat(folder, entry->d_name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
    if (file && flock(file.number(), LOCK_EX | LOCK_NB) == 0) unlinkat(folder, entry->d_name, 0);
  }
  closedir(listing);
}

// The file is whole before it has a name that tools look at. Its lock lasts as long as the mapping.
char* create_file(const std::string& contents) {
  const std::string path = folder_of(name_of_user(geteuid()));
  const Descriptor folder = open_own_folder(path);
  if (!folder) return nullptr;
  remove_stale_files(folder.number());
  const std::string name = format("{}", getpid());
  const std::string draft = '.' + name;
  void* memory = MAP_FAILED;
  publish_file(path + '/' + name, [&] {
    unlinkat(folder.number(), draft.c_str(), 0);
    const Descriptor file(openat(folder.number(), draft.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
    const bool is_named = file && flock(file.number(), LOCK_EX) == 0 && write_fully(file.number(), contents) &&
                          linkat(folder.number(), draft.c_str(), folder.number(), name.c_str(), 0) == 0;
    unlinkat(folder.number(), draft.c_str(), 0);
    if (is_named) memory = mmap(nullptr, contents.size(), PROT_READ | PROT_WRITE, MAP_SHARED, file.number(), 0);
    return is_named;
  });
  if (memory == MAP_FAILED) return nullptr;
  madvise(memory, contents.size(), MADV_DONTFORK);  // The cache's writer must not hold the lock.
  return static_cast<char*>(memory);
}

// The id that a process has in its own container.
std::string_view innermost_id(std::string_view status) {
  const size_t start = status.find("\nNSpid:");
  if (start == std::string_view::npos) return {};
  status.remove_prefix(start + 1);
  const std::string_view line = take_until(status, '\n');
  return line.substr(line.rfind('\t') + 1);
}

}  // namespace

bool write_counter_file(std::span<const Counter> counters) {
  const Locked locked(file_lock);
  static std::string& layout = *new std::string(lay_out(counters));
  if (!std::exchange(was_attempted, true)) {
    store_values(layout, counters, layout.data());
    layout.resize(align_up(layout.size(), kPageSize));
    mapping = create_file(layout);
  } else if (mapping != nullptr) {
    store_values(layout, counters, mapping);
  }
  return mapping != nullptr;
}

std::expected<std::span<std::byte>, std::string> map_counter_file(int process, std::string_view user) {
  const std::string details = format("/proc/{}", process);
  struct stat status{};
  if (stat(details.c_str(), &status) != 0) return std::unexpected("Process not found");
  const std::string folder = folder_of(user.empty() ? name_of_user(status.st_uid) : std::string(user));
  const std::string description = read_text_file(details + "/status").value_or("");
  const std::string_view inner_id = innermost_id(description);
  const std::string path = inner_id.empty() || inner_id == format("{}", process)
                               ? format("{}/{}", folder, process)
                               : format("{}/root{}/{}", details, folder, inner_id);
  const Descriptor file(open(path.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
  if (!file || fstat(file.number(), &status) != 0) return std::unexpected(format("{}: {}", path, strerror(errno)));
  const bool is_plausible =
      S_ISREG(status.st_mode) && status.st_size >= off_t{sizeof(Prologue)} && status.st_size <= INT32_MAX;
  void* memory = is_plausible ? mmap(nullptr, status.st_size, PROT_READ, MAP_SHARED, file.number(), 0) : MAP_FAILED;
  if (memory == MAP_FAILED) return std::unexpected(path + " holds no counters");
  return std::span(static_cast<std::byte*>(memory), status.st_size);
}

}  // namespace dewar
