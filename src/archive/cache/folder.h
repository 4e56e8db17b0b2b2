// The files of a cache folder, and the limit on their size.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace dewar {

struct CacheFile {
  enum class Kind : uint8_t { Program, Snapshot, Base, Unfinished };

  std::string path;
  Kind kind;
  size_t size;
  int64_t last_use;  // In nanoseconds of the wall clock.
};

inline constexpr std::string_view kProgramSuffix = ".cache", kSnapshotSuffix = ".snapshot", kBaseSuffix = ".base";

// Without its folder and with a star for each number, so that a program keeps its file when it is moved or updated.
std::string name_of_jar(std::string_view path);

// The most recently used first. Files that Dewar does not make are left out.
std::vector<CacheFile> list_cache_files(const std::string& folder);

// With the folder's lock held. Removes what killed writers left, and then the least recently used files, until the rest
// fit. Returns those that it removed.
std::vector<CacheFile> evict(const std::string& folder, size_t most_bytes, const std::string& spared_path = {});

}  // namespace dewar
