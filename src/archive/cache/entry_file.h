// A file of checksummed values that are found by kind and digest. See docs/cache.md.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "archive/cache/mapping.h"
#include "archive/location.h"
#include "base/digest.h"

namespace dewar {

enum class EntryKind : uint8_t { Report, Image, Inflation, Checks, Forms, Code, Count };

struct EntryKey {
  EntryKind kind;
  Digest digest;

  bool operator==(const EntryKey&) const = default;
};

struct EntryKeyHash {
  size_t operator()(const EntryKey& key) const {
    constexpr uint64_t kOddSpreader = 0x9e37'79b9'7f4a'7c15;
    return key.digest.words[1] + (static_cast<uint64_t>(key.kind) * kOddSpreader);
  }
};

// A place in the index.
struct EntrySlot {
  Digest digest;
  uint32_t checksum = 0;  // Of the value, seeded with the key.
  uint32_t offset = 0;    // 0 in a free slot.
  uint32_t size = 0;
  uint16_t idleness = 0;  // How many saves in a row came from runs that did not use it.
  EntryKind kind = EntryKind::Report;
  uint8_t padding = 0;

  [[nodiscard]] EntryKey key() const { return {kind, digest}; }
};

struct EntryFileHeader {
  uint64_t magic = 0;
  Digest build;
  int64_t save_time = 0;  // In nanoseconds of the wall clock. It is the file's time too, until a run uses the file.
  uint32_t file_size = 0;
  uint32_t home_count = 0;  // The slots at which a search may start. Those that follow take the overflow.
  uint32_t slot_count = 0;
  uint32_t code_offset = 0;  // The values of that kind come last.
  uint32_t padding = 0;
  uint32_t checksum = 0;  // Of the fields above.
};

enum class FileState : uint8_t { Usable, Missing, Untrusted, Unreadable, Damaged, OtherBuild };

// Any thread may use it.
class EntryFile {
 public:
  using Value = std::span<const uint8_t>;

  EntryFile() = default;
  // Unless it is Usable, it has no entries. With no `build`, the file of any build is.
  EntryFile(const std::expected<OpenFile, int>& file, const std::optional<Digest>& build);

  [[nodiscard]] FileState state() const { return state_; }
  [[nodiscard]] const EntryFileHeader& header() const { return header_; }
  [[nodiscard]] const Mapping& mapping() const { return mapping_; }
  // The index has no checksum: a damaged slot is not found, or its value fails.
  [[nodiscard]] std::span<const EntrySlot> slots() const;
  [[nodiscard]] const EntrySlot* find(const EntryKey& key) const;
  // 8-aligned, and lasts as long as the file. Nothing if the slot is free or the value is damaged.
  [[nodiscard]] std::optional<Value> read(const EntrySlot& slot) const;
  // For a slot that read() has accepted.
  [[nodiscard]] Value read_again(const EntrySlot& slot) const {
    return mapping_.bytes().subspan(slot.offset, slot.size);
  }
  void release_code_pages() const { mapping_.release_pages_from(header_.code_offset); }

 private:
  Mapping mapping_;
  EntryFileHeader header_;
  FileState state_ = FileState::Missing;
};

struct NewEntry {
  EntryKey key;
  uint16_t idleness;
  EntryFile::Value value;
};

// The keys differ. If the file would be larger than `most_bytes`, the last entries are left out.
bool write_entry_file(const std::string& path, const Digest& build, std::span<const NewEntry> entries,
                      size_t most_bytes, unsigned mode);

}  // namespace dewar
