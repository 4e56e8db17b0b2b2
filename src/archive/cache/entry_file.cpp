// A header, an open-addressed index that does not wrap round, and then the values.
#include "archive/cache/entry_file.h"

#include <algorithm>
#include <cerrno>

#include "base/sizes.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace dewar {
namespace {

constexpr uint64_t kMagic = 0x3143'2d72'6177'6544;  // "Dewar-C1"
constexpr size_t kSlotsPerRead = 8;
constexpr size_t kHomesPerEntry = 2;

static_assert(std::has_unique_object_representations_v<EntrySlot>);
static_assert(std::has_unique_object_representations_v<EntryFileHeader>);

uint64_t checksum_of(const EntryFileHeader& header) {
  return XXH3_64bits(&header, offsetof(EntryFileHeader, checksum));
}
uint64_t checksum_of(const Digest& key, std::span<const uint8_t> value) {
  return XXH3_64bits_withSeed(value.data(), value.size(), key.words[0] ^ key.words[1]);
}

size_t home_of(const Digest& key, const EntryFileHeader& header) { return key.words[1] % header.home_count; }
size_t offset_of_slot(size_t index) { return sizeof(EntryFileHeader) + (index * sizeof(EntrySlot)); }

// So that a damaged size does not make the reader allocate more than the file holds.
bool is_plausible(const EntrySlot& slot, const EntryFileHeader& header) {
  return slot.offset != 0 && size_t{slot.offset} + slot.size <= header.file_size && slot.kind < EntryKind::Count;
}

template <typename T>
std::span<const uint8_t> bytes_of(std::span<T> items) {
  return {reinterpret_cast<const uint8_t*>(items.data()), items.size_bytes()};
}

size_t count_that_fits(std::span<const NewEntry> entries, size_t most_bytes) {
  size_t size = offset_of_slot(1);
  for (size_t count = 0; count < entries.size(); ++count) {
    size += entries[count].value.size() + ((kHomesPerEntry + 1) * sizeof(EntrySlot));  // Each may overflow.
    if (size > most_bytes) return count;
  }
  return entries.size();
}

}  // namespace

EntryFile::EntryFile(const std::string& path, const std::optional<Digest>& build) {
  auto file = open_trusted_file(path);
  EntryFileHeader header;
  if (!file) {
    if (file.error() != ENOENT) state_ = file.error() == EPERM ? FileState::Untrusted : FileState::Unreadable;
  } else if (!read_fully_at(file->descriptor.number(), 0, &header, sizeof header) || header.magic != kMagic ||
             header.checksum != checksum_of(header) || header.file_size != file->size) {
    state_ = FileState::Damaged;
  } else if (build && header.build != *build) {
    state_ = FileState::OtherBuild;
  } else {
    descriptor_ = std::move(file->descriptor);
    header_ = header;
    state_ = FileState::Usable;
  }
}

std::optional<EntrySlot> EntryFile::find(const Digest& key) const {
  if (header_.home_count == 0) return {};
  for (size_t index = home_of(key, header_); index < header_.slot_count; index += kSlotsPerRead) {
    EntrySlot buffer[kSlotsPerRead];
    const std::span slots(buffer, std::min(kSlotsPerRead, header_.slot_count - index));
    if (!read_fully_at(descriptor_.number(), offset_of_slot(index), buffer, slots.size_bytes())) return {};
    for (const EntrySlot& slot : slots) {
      if (slot.offset == 0) return {};
      if (slot.key == key && is_plausible(slot, header_)) return slot;
    }
  }
  return {};
}

bool EntryFile::read(const EntrySlot& slot, std::span<uint8_t> value) const {
  return read_fully_at(descriptor_.number(), slot.offset, value.data(), value.size()) &&
         checksum_of(slot.key, value) == slot.checksum;
}

std::vector<EntrySlot> EntryFile::entries() const {
  std::vector<EntrySlot> slots(header_.slot_count);
  if (!read_fully_at(descriptor_.number(), offset_of_slot(0), slots.data(), std::span(slots).size_bytes())) return {};
  std::erase_if(slots, [&](const EntrySlot& slot) { return !is_plausible(slot, header_); });
  return slots;
}

bool write_entry_file(const std::string& path, const Digest& build, uint32_t save_number,
                      std::span<const NewEntry> entries, size_t most_bytes, unsigned mode) {
  entries = entries.first(count_that_fits(entries, std::min<size_t>(most_bytes, UINT32_MAX)));
  EntryFileHeader header{.magic = kMagic,
                         .build = build,
                         .home_count = static_cast<uint32_t>((kHomesPerEntry * entries.size()) + 1),
                         .save_number = save_number};
  std::vector<EntrySlot> slots(header.home_count);
  std::vector<uint8_t> values;
  constexpr uint32_t kTaken = 1;  // Offsets count from here until the size of the index is known.
  for (const NewEntry& entry : entries) {
    size_t index = home_of(entry.key, header);
    while (index < slots.size() && slots[index].offset != 0) ++index;
    if (index == slots.size()) slots.emplace_back();
    slots[index] = {.key = entry.key,
                    .checksum = checksum_of(entry.key, entry.value),
                    .offset = static_cast<uint32_t>(kTaken + values.size()),
                    .size = static_cast<uint32_t>(entry.value.size()),
                    .last_use = entry.last_use,
                    .kind = entry.kind};
    values.insert(values.end(), entry.value.begin(), entry.value.end());
    ++header.entry_counts[static_cast<size_t>(entry.kind)];
  }
  const size_t values_offset = offset_of_slot(slots.size());
  for (EntrySlot& slot : slots) {
    if (slot.offset != 0) slot.offset += values_offset - kTaken;
  }
  header.slot_count = slots.size();
  header.file_size = values_offset + values.size();
  header.checksum = checksum_of(header);
  const std::span<const uint8_t> parts[] = {bytes_of(std::span(&header, 1)), bytes_of(std::span(slots)), values};
  return replace_file(path, parts, mode);
}

}  // namespace dewar
