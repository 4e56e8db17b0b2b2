// Where a jar's class files may lie. It only offers candidates, so a damaged or changed jar does no harm.
#pragma once

#include <optional>
#include <vector>

#include "archive/location.h"

namespace dewar {

struct JarEntry {
  uint64_t header_position;
  uint32_t stored_size;
  bool is_deflated;
};

class JarIndex {
 public:
  // It includes the jars that lie uncompressed inside this one.
  explicit JarIndex(const OpenFile& jar);

  // Those of that size and last name, in any folder: a jar may have versions of a class, or keep them under a prefix.
  [[nodiscard]] std::vector<JarEntry> candidates(std::string_view name, size_t size) const;

 private:
  void add_entries(const OpenFile& jar, uint64_t start, uint64_t end, bool is_nested);

  std::vector<std::pair<uint64_t, JarEntry>> entries_;  // Sorted by key.
};

std::optional<std::vector<uint8_t>> read_stored_bytes(const OpenFile& jar, const JarEntry& entry);

}  // namespace dewar
