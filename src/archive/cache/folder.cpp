// A file's time of last use is in its inode, so there is no shared index to lock or mend.
#include "archive/cache/folder.h"

#include <dirent.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <optional>

#include "archive/location.h"
#include "base/system.h"

namespace dewar {
namespace {

std::optional<CacheFile::Kind> kind_of(std::string_view name) {
  if (name.ends_with(kProgramSuffix)) return CacheFile::Kind::Program;
  if (name.ends_with(kSnapshotSuffix)) return CacheFile::Kind::Snapshot;
  if (name.ends_with(kBaseSuffix)) return CacheFile::Kind::Base;
  if (name.ends_with(kTemporarySuffix)) return CacheFile::Kind::Unfinished;
  return {};
}

}  // namespace

std::string name_of_jar(std::string_view path) {
  std::string name;
  for (const char letter : path.substr(path.rfind('/') + 1)) {
    const bool is_digit = letter >= '0' && letter <= '9';
    if (!is_digit || !name.ends_with('*')) name += is_digit ? '*' : letter;
  }
  return name;
}

std::vector<CacheFile> list_cache_files(const std::string& folder) {
  std::vector<CacheFile> files;
  DIR* listing = opendir(folder.c_str());
  if (listing == nullptr) return files;
  while (const dirent* entry = readdir(listing)) {
    const auto kind = kind_of(entry->d_name);
    std::string path = folder + "/" + entry->d_name;
    struct stat status{};
    if (!kind || lstat(path.c_str(), &status) != 0 || S_ISDIR(status.st_mode)) continue;
    // Each run sets the time of its program's file. The rest are only read.
    int64_t last_use = nanoseconds_of(status.st_mtim);
    if (kind != CacheFile::Kind::Program) last_use = std::max(last_use, nanoseconds_of(status.st_atim));
    files.push_back({std::move(path), *kind, static_cast<size_t>(status.st_size), last_use});
  }
  closedir(listing);
  std::ranges::sort(files, std::greater(), &CacheFile::last_use);
  return files;
}

std::vector<CacheFile> evict(const std::string& folder, size_t most_bytes, const std::string& spared_path) {
  std::vector<CacheFile> files = list_cache_files(folder);
  if (const auto spared = std::ranges::find(files, spared_path, &CacheFile::path); spared != files.end()) {
    std::rotate(files.begin(), spared, spared + 1);
  }
  std::vector<CacheFile> removed;
  size_t total = 0;
  for (CacheFile& file : files) {
    const bool is_unfinished = file.kind == CacheFile::Kind::Unfinished;
    if (!is_unfinished) total += file.size;
    if ((is_unfinished || total > most_bytes) && unlink(file.path.c_str()) == 0) removed.push_back(std::move(file));
  }
  return removed;
}

}  // namespace dewar
