// A file of checksummed values that are found by digest. See docs/cache.md.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "archive/cache/location.h"

namespace dewar {

enum class EntryKind : uint8_t { ClassChecks, Code, Count };

// A place in the index.
struct EntrySlot {
  Digest key;
  uint64_t checksum = 0;  // Of the value, seeded with the key.
  uint32_t offset = 0;    // 0 in a free slot.
  uint32_t size = 0;
  uint32_t last_use = 0;  // The number of the last save whose run used it.
  EntryKind kind = EntryKind::ClassChecks;
  uint8_t padding[3] = {};
};

struct EntryFileHeader {
  uint64_t magic = 0;
  Digest build;
  uint32_t file_size = 0;
  uint32_t home_count = 0;  // The slots at which a search may start. Those that follow take the overflow.
  uint32_t slot_count = 0;
  uint32_t save_number = 0;
  uint32_t entry_counts[static_cast<size_t>(EntryKind::Count)] = {};
  uint64_t checksum = 0;  // Of the fields above.
};

enum class FileState : uint8_t { Usable, Missing, Untrusted, Unreadable, Damaged, OtherBuild };

// It is read piecemeal and never mapped: whatever happens to the file, a value that passed its check stays good. Any
// thread may use it.
class EntryFile {
 public:
  EntryFile() = default;
  // Unless it is Usable, it has no entries. With no `build`, the file of any build is.
  EntryFile(const std::string& path, const std::optional<Digest>& build);

  [[nodiscard]] FileState state() const { return state_; }
  [[nodiscard]] const EntryFileHeader& header() const { return header_; }
  [[nodiscard]] std::optional<EntrySlot> find(const Digest& key) const;
  // Fills `value`, which has the slot's size. False if it is damaged.
  [[nodiscard]] bool read(const EntrySlot& slot, std::span<uint8_t> value) const;
  [[nodiscard]] std::vector<EntrySlot> entries() const;

 private:
  Descriptor descriptor_;
  EntryFileHeader header_;
  FileState state_ = FileState::Missing;
};

struct NewEntry {
  Digest key;
  EntryKind kind;
  uint32_t last_use;
  std::vector<uint8_t> value;
};

// The keys differ. If the file would be larger than `most_bytes`, the last entries are left out.
bool write_entry_file(const std::string& path, const Digest& build, uint32_t save_number,
                      std::span<const NewEntry> entries, size_t most_bytes, unsigned mode);

}  // namespace dewar
