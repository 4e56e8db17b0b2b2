// Finds and vets the cache folder, and opens and replaces the files in it.
#include "archive/location.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "base/format.h"
#include "base/sizes.h"

namespace dewar {
namespace {

constexpr mode_t kWritableByOthers = S_IWGRP | S_IWOTH;

bool has_trusted_owner(const struct stat& status) {
  static const uid_t user = geteuid();
  return status.st_uid == 0 || status.st_uid == user;
}

// Others cannot rename or remove what is ours in a sticky folder, but they can add to it.
enum class Sticky : uint8_t { Refused, Accepted };

// Climbs through "..", so it sees the real ancestors whatever links the path has.
std::expected<void, std::string> vet(const std::string& folder, Sticky sticky) {
  struct stat below{};
  for (std::string path = folder;; path += "/..", sticky = Sticky::Accepted) {
    struct stat status{};
    if (stat(path.c_str(), &status) != 0) return std::unexpected(format("{}: {}", path, strerrordesc_np(errno)));
    if (status.st_ino == below.st_ino && status.st_dev == below.st_dev) return {};
    if (!S_ISDIR(status.st_mode)) return std::unexpected(path + " is not a folder");
    if (!has_trusted_owner(status)) return std::unexpected(path + " belongs to another user");
    if ((status.st_mode & kWritableByOthers) != 0 && (sticky == Sticky::Refused || (status.st_mode & S_ISVTX) == 0)) {
      return std::unexpected(path + " can be written by other users");
    }
    below = status;
  }
}

// Root may have been given another user's home, and must leave nothing there.
void make_if_missing(const std::string& folder) {
  if (access(folder.c_str(), F_OK) != 0 && vet(folder.substr(0, folder.rfind('/') + 1), Sticky::Accepted)) {
    mkdir(folder.c_str(), S_IRWXU);
  }
}

// The XDG Base Directory Specification says to ignore a relative path.
std::string absolute_path_in(const char* variable) {
  const char* value = secure_getenv(variable);
  if (value == nullptr || value[0] != '/') return {};
  std::string path = value;
  while (path.size() > 1 && path.ends_with('/')) path.pop_back();
  return path;
}

std::expected<OpenFile, int> open_and_examine(const std::string& path, struct stat& status) {
  Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY));  // A FIFO must not block us.
  if (!file || fstat(file.number(), &status) != 0) return std::unexpected(errno);
  if (!S_ISREG(status.st_mode)) return std::unexpected(EPERM);
  return OpenFile{std::move(file), static_cast<size_t>(status.st_size)};
}

bool write_parts(const Descriptor& file, std::span<const std::span<const uint8_t>> parts) {
  std::string batch;
  for (const auto part : parts) {
    batch.append(reinterpret_cast<const char*>(part.data()), part.size());
    if (batch.size() < kMiB) continue;
    if (!write_fully(file.number(), batch)) return false;
    batch.clear();
  }
  return write_fully(file.number(), batch);
}

}  // namespace

std::expected<std::string, std::string> user_cache_folder(FolderUse use) {
  std::string base = absolute_path_in("XDG_CACHE_HOME");
  if (base.empty()) {
    base = absolute_path_in("HOME");
    if (base.empty()) return std::unexpected("neither XDG_CACHE_HOME nor HOME names a folder");
    base += "/.cache";
  }
  std::string folder = base + "/dewar";
  auto verdict = vet(folder, Sticky::Refused);
  if (!verdict && use == FolderUse::Write) {
    make_if_missing(base);
    make_if_missing(folder);
    verdict = vet(folder, Sticky::Refused);
  }
  if (!verdict) return std::unexpected(std::move(verdict.error()));
  return folder;
}

std::expected<OpenFile, int> open_regular_file(const std::string& path) {
  struct stat status{};
  return open_and_examine(path, status);
}

std::expected<OpenFile, int> open_trusted_file(const std::string& path) {
  struct stat status{};
  auto file = open_and_examine(path, status);
  if (file && (!has_trusted_owner(status) || (status.st_mode & kWritableByOthers) != 0)) return std::unexpected(EPERM);
  return file;
}

// There is no fsync: readers check what they read, so a power cut costs only speed.
bool replace_file(const std::string& path, std::span<const std::span<const uint8_t>> parts, unsigned mode) {
  std::string temporary = format("{}.XXXXXX{}", path, kTemporarySuffix);
  const Descriptor file(mkostemps(temporary.data(), kTemporarySuffix.size(), O_CLOEXEC));
  if (!file) return false;
  const bool is_whole = fchmod(file.number(), mode) == 0 && write_parts(file, parts);
  if (is_whole && std::rename(temporary.c_str(), path.c_str()) == 0) return true;
  unlink(temporary.c_str());
  return false;
}

}  // namespace dewar
