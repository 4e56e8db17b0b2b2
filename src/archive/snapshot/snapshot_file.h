// The boot snapshot's file: copies of the record region, the class table, the heap and the persistent globals. Each
// goes back to the fixed address that it came from, so nothing in it is parsed or relocated.
#pragma once

#include <expected>
#include <span>
#include <string>
#include <string_view>

#include "base/address_plan.h"
#include "base/files.h"

namespace dewar {

// Every run writes to `hot_records`. `property_keys` are the system properties that its objects depend on being unset,
// one a line.
bool write_snapshot(const std::string& path, unsigned mode, size_t record_bytes, std::span<const Region> hot_records,
                    std::string_view property_keys);

class SnapshotFile {
 public:
  // A file in the JDK home is trusted, like the library beside it, while it has the time that it was given.
  // One in the user's cache is checksummed each time.
  enum class Place : uint8_t { JdkHome, UserCache };
  enum class Fault : uint8_t { Missing, Damaged, OtherBuild };

  // It must be whole, and made by this build for this JDK.
  static std::expected<SnapshotFile, Fault> open(const std::string& path, Place place);

  [[nodiscard]] bool depends_on_property(std::string_view key) const;

  // Before any record is allocated.
  void map_records() const;
  // Once the heap exists, and before any object is allocated.
  void map_heap() const;

  struct Header;

 private:
  SnapshotFile(Descriptor descriptor, std::string head) : descriptor_(std::move(descriptor)), head_(std::move(head)) {}
  [[nodiscard]] const Header& header() const;

  Descriptor descriptor_;
  std::string head_;
};

}  // namespace dewar
