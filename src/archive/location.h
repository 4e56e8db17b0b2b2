// Where the archive's files live, and whose they may be.
#pragma once

#include <expected>
#include <span>
#include <string>

#include "base/files.h"

namespace dewar {

// Set by `dewar cache warm`: a VM then saves whatever it has learned, and does so before it exits.
inline constexpr const char* kWarmingVariable = "DEWAR_CACHE_WARMING";

enum class FolderUse : uint8_t { Read, Write };

// $XDG_CACHE_HOME/dewar or ~/.cache/dewar. For Write it is made, with mode 0700, if it is missing. The error says why
// there is none: no home is named, it is missing, or somebody other than this user and root could have written it or a
// folder above it.
std::expected<std::string, std::string> user_cache_folder(FolderUse use);

struct OpenFile {
  Descriptor descriptor;
  size_t size = 0;
};
// The error is an errno; EPERM if it is no regular file.
std::expected<OpenFile, int> open_regular_file(const std::string& path);
// Opens a regular file that only this user or root can have written. The error is an errno; EPERM if others can.
std::expected<OpenFile, int> open_trusted_file(const std::string& path);

// Writes `parts` to a temporary file and renames it, so a reader finds the old file or the new one, and one that has
// the old file open keeps it. On failure nothing is left behind.
bool replace_file(const std::string& path, std::span<const std::span<const uint8_t>> parts, unsigned mode = 0600);
inline constexpr std::string_view kTemporarySuffix = ".part";

}  // namespace dewar
