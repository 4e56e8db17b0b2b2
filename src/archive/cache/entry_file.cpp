// A header, an open-addressed index that does not wrap round, and then the values.
#include "archive/cache/entry_file.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <vector>

#include "base/sizes.h"
#include "base/system.h"

namespace dewar {
namespace {

constexpr uint64_t kMagic = 0x3243'2d72'6177'6544;  // "Dewar-C2"
constexpr size_t kValueAlignment = 8;
constexpr int64_t kSecond = 1'000'000'000;

static_assert(std::has_unique_object_representations_v<EntrySlot> && sizeof(EntrySlot) % kValueAlignment == 0);
static_assert(std::has_unique_object_representations_v<EntryFileHeader>);

template <typename T>
EntryFile::Value bytes_of(std::span<T> items) {
  return {reinterpret_cast<const uint8_t*>(items.data()), items.size_bytes()};
}

uint32_t checksum_of(const EntryFileHeader& header) {
  return quick_hash(bytes_of(std::span(&header, 1)).first(offsetof(EntryFileHeader, checksum)));
}
uint32_t checksum_of(const EntryKey& key, EntryFile::Value value) {
  return quick_hash(value) ^ key.digest.words[0] ^ (EntryKeyHash()(key) >> 32);
}

size_t home_count_for(size_t entry_count) { return entry_count + (entry_count / 2) + 1; }
size_t home_of(const EntryKey& key, const EntryFileHeader& header) { return EntryKeyHash()(key) % header.home_count; }
size_t offset_of_slot(size_t index) { return sizeof(EntryFileHeader) + (index * sizeof(EntrySlot)); }

size_t count_that_fits(std::span<const NewEntry> entries, size_t most_bytes) {
  size_t value_bytes = 0;
  for (size_t count = 1; count <= entries.size(); ++count) {
    value_bytes += align_up(entries[count - 1].value.size(), kValueAlignment);
    if (offset_of_slot(home_count_for(count) + count) + value_bytes > most_bytes)
      return count - 1;  // All may overflow.
  }
  return entries.size();
}

}  // namespace

EntryFile::EntryFile(const std::expected<OpenFile, int>& file, const std::optional<Digest>& build) {
  EntryFileHeader header;
  if (!file) {
    if (file.error() != ENOENT) state_ = file.error() == EPERM ? FileState::Untrusted : FileState::Unreadable;
  } else if (!read_fully_at(file->descriptor.number(), 0, &header, sizeof header) || header.magic != kMagic ||
             header.checksum != checksum_of(header) || header.file_size != file->size) {
    state_ = FileState::Damaged;
  } else if (build && header.build != *build) {
    state_ = FileState::OtherBuild;
  } else {
    mapping_ = Mapping(file->descriptor, file->size);
    state_ = mapping_.bytes().empty() ? FileState::Unreadable : FileState::Usable;
    if (state_ == FileState::Usable) header_ = header;
  }
}

std::span<const EntrySlot> EntryFile::slots() const {
  return {pointer_to<const EntrySlot>(address_of(mapping_.bytes().data()) + offset_of_slot(0)), header_.slot_count};
}

const EntrySlot* EntryFile::find(const EntryKey& key) const {
  if (header_.home_count == 0) return nullptr;
  for (const EntrySlot& slot : slots().subspan(home_of(key, header_))) {
    if (slot.offset == 0) break;
    if (slot.key() == key) return &slot;
  }
  return nullptr;
}

std::optional<EntryFile::Value> EntryFile::read(const EntrySlot& slot) const {
  if (slot.offset == 0 || slot.offset % kValueAlignment != 0 || size_t{slot.offset} + slot.size > header_.file_size ||
      slot.kind >= EntryKind::Count || checksum_of(slot.key(), read_again(slot)) != slot.checksum) {
    return {};
  }
  return read_again(slot);
}

bool write_entry_file(const std::string& path, const Digest& build, std::span<const NewEntry> entries,
                      size_t most_bytes, unsigned mode) {
  static constexpr uint8_t kPadding[kValueAlignment] = {};
  entries = entries.first(count_that_fits(entries, std::min<size_t>(most_bytes, UINT32_MAX)));
  EntryFileHeader header{.magic = kMagic,
                         .build = build,
                         .save_time = wall_clock_nanoseconds(),
                         .home_count = static_cast<uint32_t>(home_count_for(entries.size()))};
  std::vector<EntrySlot> slots(header.home_count);
  std::vector<EntryFile::Value> parts(2);  // The header and the index come first.
  constexpr uint32_t kTaken = 1;           // Offsets count from here until the size of the index is known.
  size_t value_bytes = 0;
  const auto place = [&](const NewEntry& entry) {
    size_t index = home_of(entry.key, header);
    while (index < slots.size() && slots[index].offset != 0) ++index;
    if (index == slots.size()) slots.emplace_back();
    const size_t size = entry.value.size();
    slots[index] = {.digest = entry.key.digest,
                    .checksum = checksum_of(entry.key, entry.value),
                    .offset = static_cast<uint32_t>(kTaken + value_bytes),
                    .size = static_cast<uint32_t>(size),
                    .idleness = entry.idleness,
                    .kind = entry.key.kind};
    parts.push_back(entry.value);
    parts.emplace_back(kPadding, align_up(size, kValueAlignment) - size);
    value_bytes += align_up(size, kValueAlignment);
  };
  for (const NewEntry& entry : entries) {
    if (entry.key.kind != EntryKind::Code) place(entry);
  }
  const size_t bytes_before_code = value_bytes;
  for (const NewEntry& entry : entries) {
    if (entry.key.kind == EntryKind::Code) place(entry);
  }
  const size_t values_offset = offset_of_slot(slots.size());
  header.code_offset = values_offset + bytes_before_code;
  for (EntrySlot& slot : slots) {
    if (slot.offset != 0) slot.offset += values_offset - kTaken;
  }
  header.slot_count = slots.size();
  header.file_size = values_offset + value_bytes;
  header.checksum = checksum_of(header);
  parts[0] = bytes_of(std::span(&header, 1));
  parts[1] = bytes_of(std::span(slots));
  if (!replace_file(path, parts, mode)) return false;
  const timespec time{header.save_time / kSecond, header.save_time % kSecond};
  const timespec times[] = {time, time};
  utimensat(AT_FDCWD, path.c_str(), times, 0);
  return true;
}

}  // namespace dewar
