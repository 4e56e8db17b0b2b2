// Read-only mappings of whole files.
#pragma once

#include <cstdint>
#include <span>

#include "base/files.h"

namespace dewar {

class Mapping {
 public:
  Mapping() = default;
  // Empty if it cannot be made.
  Mapping(const Descriptor& file, size_t size);
  Mapping(Mapping&& other) noexcept : bytes_(std::exchange(other.bytes_, {})) {}
  Mapping& operator=(Mapping&& other) noexcept {
    std::swap(bytes_, other.bytes_);
    return *this;
  }
  ~Mapping();

  [[nodiscard]] std::span<const uint8_t> bytes() const { return bytes_; }
  // Takes them out of the resident set, until they are next read.
  void release_pages_from(size_t offset) const;

 private:
  std::span<const uint8_t> bytes_;
};

// Dewar only ever replaces a file, but `cp` writes into it, which would change classes under a running program. From
// now on whoever opens the file for writing is held up until the mapping has become a private copy. This needs a file
// that the user owns, on a file system that has leases. There is one guard at a time, and the mapping outlasts it.
void guard_mapping(Descriptor file, const Mapping& mapping);
void end_guard();

}  // namespace dewar
