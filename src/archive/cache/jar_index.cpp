// Reads the central directory of a ZIP file (APPNOTE.TXT, section 4.3).
#include "archive/cache/jar_index.h"

#include <algorithm>
#include <string>

namespace dewar {
namespace {

struct [[gnu::packed]] LocalHeader {
  uint8_t unused[26];
  uint16_t name_length, extra_length;
};

struct [[gnu::packed]] CentralHeader {
  uint8_t unused[10];
  uint16_t method;
  uint8_t time_and_crc[8];
  uint32_t stored_size, size;
  uint16_t name_length, extra_length, comment_length;
  uint8_t disk_and_attributes[8];
  uint32_t header_offset;
};

struct [[gnu::packed]] End {
  static constexpr std::string_view kSignature = "PK\5\6";
  uint8_t unused[12];
  uint32_t directory_size, directory_offset;
  uint16_t comment_length;
};

// With the locator that follows it.
struct [[gnu::packed]] End64 {
  static constexpr std::string_view kSignature = "PK\6\6";
  uint8_t unused[40];
  uint64_t directory_size, directory_offset;
  uint8_t locator[20];
};

constexpr uint16_t kStored = 0;

template <typename Record>
Record record_at(std::string_view bytes) {
  Record record;
  bytes.copy(reinterpret_cast<char*>(&record), sizeof record);
  return record;
}

// Empty if the file does not reach so far.
std::string read_range(const OpenFile& jar, uint64_t position, uint64_t size) {
  if (position > jar.size || size > jar.size - position) return {};
  std::string bytes(size, '\0');
  return read_fully_at(jar.descriptor.number(), position, bytes.data(), size) ? bytes : std::string();
}

struct Directory {
  std::string bytes;
  uint64_t origin = 0;  // What its offsets count from. A launch script may come before.
};

Directory read_directory(const OpenFile& jar, uint64_t start, uint64_t end) {
  const uint64_t tail_start = end - std::min<uint64_t>(end - start, sizeof(End64) + sizeof(End) + UINT16_MAX);
  const std::string tail = read_range(jar, tail_start, end - tail_start);
  size_t at = tail.size() >= sizeof(End) ? tail.rfind(End::kSignature, tail.size() - sizeof(End)) : std::string::npos;
  if (at == std::string::npos) return {};
  const auto read = [&](const auto& record) {
    const uint64_t position = tail_start + at - record.directory_size;
    return Directory{read_range(jar, position, record.directory_size), position - record.directory_offset};
  };
  const std::string_view view = tail;
  if (at < sizeof(End64) || !view.substr(at - sizeof(End64)).starts_with(End64::kSignature)) {
    return read(record_at<End>(view.substr(at)));
  }
  at -= sizeof(End64);
  return read(record_at<End64>(view.substr(at)));
}

std::optional<uint64_t> data_position(const OpenFile& jar, const JarEntry& entry) {
  const std::string bytes = read_range(jar, entry.header_position, sizeof(LocalHeader));
  if (bytes.empty()) return {};
  const auto header = record_at<LocalHeader>(bytes);
  return entry.header_position + sizeof header + header.name_length + header.extra_length;
}

uint64_t key_of(std::string_view name, size_t size) {
  return std::hash<std::string_view>()(name.substr(name.rfind('/') + 1)) + size;
}

constexpr auto kKey = &std::pair<uint64_t, JarEntry>::first;

}  // namespace

JarIndex::JarIndex(const OpenFile& jar) {
  add_entries(jar, 0, jar.size, false);
  std::ranges::sort(entries_, {}, kKey);
}

void JarIndex::add_entries(const OpenFile& jar, uint64_t start, uint64_t end, bool is_nested) {
  const Directory directory = read_directory(jar, start, end);
  for (std::string_view rest = directory.bytes; rest.size() >= sizeof(CentralHeader);) {
    const auto header = record_at<CentralHeader>(rest);
    const std::string_view name = rest.substr(sizeof header, header.name_length);
    rest.remove_prefix(
        std::min(rest.size(), sizeof header + header.name_length + header.extra_length + header.comment_length));
    const JarEntry entry{directory.origin + header.header_offset, header.stored_size, header.method != kStored};
    if (name.ends_with(".class")) {
      entries_.emplace_back(key_of(name, header.size), entry);
    } else if (name.ends_with(".jar") && !entry.is_deflated && !is_nested) {
      if (const auto position = data_position(jar, entry))
        add_entries(jar, *position, *position + entry.stored_size, true);
    }
  }
}

std::vector<JarEntry> JarIndex::candidates(std::string_view name, size_t size) const {
  std::vector<JarEntry> found;
  for (const auto& [key, entry] : std::ranges::equal_range(entries_, key_of(name, size), {}, kKey))
    found.push_back(entry);
  return found;
}

std::optional<std::vector<uint8_t>> read_stored_bytes(const OpenFile& jar, const JarEntry& entry) {
  const auto position = data_position(jar, entry);
  const std::string bytes = position ? read_range(jar, *position, entry.stored_size) : std::string();
  if (bytes.empty()) return {};
  return std::vector<uint8_t>(bytes.begin(), bytes.end());
}

}  // namespace dewar
