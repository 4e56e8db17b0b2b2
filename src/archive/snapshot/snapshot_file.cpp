// Writing, checking and mapping the boot snapshot's file.
#include "archive/snapshot/snapshot_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <vector>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "archive/cache/cache.h"
#include "archive/location.h"
#include "archive/sparse_mapping.h"
#include "base/persistent.h"
#include "base/text.h"
#include "gc/heap.h"
#include "runtime/classes/loaders.h"

namespace dewar {
namespace {

enum Part : uint8_t { kPropertyKeys, kHotRecords, kGlobals, kClassTable, kCardStarts, kRecords, kObjects, kPartCount };

struct Extent {
  uint64_t offset, size;
};

// The header and the first three parts, which one read fetches.
constexpr size_t kHeadBytes = 2 * kPageSize;

// A time in the 1990s that stands for the contents. Whatever writes to the file changes it.
time_t time_for(uint64_t checksum) { return static_cast<time_t>(631'152'000 + (checksum % 315'360'000)); }

// Of everything after the checksum itself. Read in pieces, so that the file does not become resident.
std::optional<uint64_t> checksum_of(int descriptor, size_t file_size) {
  XXH3_state_t state;
  XXH3_64bits_reset(&state);
  std::vector<char> piece(64 * kKiB);
  for (size_t offset = sizeof(uint64_t); offset < file_size; offset += piece.size()) {
    const size_t size = std::min(piece.size(), file_size - offset);
    if (!read_fully_at(descriptor, offset, piece.data(), size)) return {};
    XXH3_64bits_update(&state, piece.data(), size);
  }
  return XXH3_64bits_digest(&state);
}

void map_part(int descriptor, Extent part, uintptr_t address) {
  if (mmap(pointer_to<void>(address), align_up(part.size, kPageSize), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_FIXED,
           descriptor, static_cast<off_t>(part.offset)) == MAP_FAILED) {
    fatal("cannot map the boot snapshot; -Xshare:off runs without it");
  }
}

}  // namespace

struct SnapshotFile::Header {
  uint64_t checksum;
  Digest build;
  uint64_t file_size;
  std::array<Extent, kPartCount> parts;
};

bool write_snapshot(const std::string& path, unsigned mode, size_t record_bytes, std::span<const Region> hot_records,
                    std::string_view property_keys) {
  const heap::Image image = heap::image_to_save();
  ClassId last_id = 0;
  for_each_class([&](const Class& klass) { last_id = std::max(last_id, klass.id); });
  const auto bytes_at = [](uintptr_t start, size_t size) {
    return std::span(pointer_to<const std::byte>(start), size);
  };
  const std::array<std::span<const std::byte>, kPartCount> parts{
      std::as_bytes(std::span(property_keys)),
      std::as_bytes(hot_records),
      persistent_globals(),
      bytes_at(kClassTableRegion.start, (last_id + 1) * sizeof(Near<Class>)),
      image.card_starts,
      bytes_at(kRecordRegion.start, record_bytes),
      bytes_at(image.objects.start, image.objects.size)};

  SnapshotFile::Header header{.build = this_build()};
  std::string file(sizeof header, '\0');
  for (size_t part = 0; part < kPartCount; ++part) {
    file.resize(align_up(file.size(), alignof(Region)));
    if (part == kClassTable) CHECK(file.size() <= kHeadBytes);
    if (part >= kClassTable) file.resize(align_up(std::max(file.size(), kHeadBytes), kPageSize));
    header.parts[part] = {file.size(), parts[part].size()};
    file.append(reinterpret_cast<const char*>(parts[part].data()), parts[part].size());
  }
  file.resize(align_up(file.size(), kPageSize));
  header.file_size = file.size();
  std::memcpy(file.data(), &header, sizeof header);
  header.checksum = XXH3_64bits(file.data() + sizeof header.checksum, file.size() - sizeof header.checksum);
  std::memcpy(file.data(), &header, sizeof header);
  const timespec times[2] = {{.tv_nsec = UTIME_OMIT}, {.tv_sec = time_for(header.checksum)}};
  const std::span<const uint8_t> whole[] = {{reinterpret_cast<const uint8_t*>(file.data()), file.size()}};
  return replace_file(path, whole, mode) && utimensat(AT_FDCWD, path.c_str(), times, 0) == 0;
}

std::expected<SnapshotFile, SnapshotFile::Fault> SnapshotFile::open(const std::string& path, Place place) {
  Descriptor descriptor;
  if (place == Place::JdkHome) {
    descriptor = Descriptor(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  } else if (auto trusted = open_trusted_file(path)) {
    descriptor = std::move(trusted->descriptor);
  }
  if (!descriptor) return std::unexpected(Fault::Missing);
  const int number = descriptor.number();
  SnapshotFile file(std::move(descriptor), std::string(kHeadBytes, '\0'));
  const Header& header = file.header();
  struct stat status{};
  if (fstat(number, &status) != 0 || !read_fully_at(number, 0, file.head_.data(), kHeadBytes) ||
      std::cmp_not_equal(header.file_size, status.st_size)) {
    return std::unexpected(Fault::Damaged);
  }
  if (header.build != this_build()) return std::unexpected(Fault::OtherBuild);
  const bool is_untouched = place == Place::JdkHome && status.st_mtime == time_for(header.checksum);
  if (!is_untouched && checksum_of(number, header.file_size) != header.checksum) return std::unexpected(Fault::Damaged);
  return file;
}

const SnapshotFile::Header& SnapshotFile::header() const { return *reinterpret_cast<const Header*>(head_.data()); }

bool SnapshotFile::depends_on_property(std::string_view key) const {
  const Extent keys = header().parts[kPropertyKeys];
  return list_contains(std::string_view(head_).substr(keys.offset, keys.size), '\n', key);
}

void SnapshotFile::map_records() const {
  const auto& parts = header().parts;
  RecordArena::set_aside(align_up(parts[kRecords].size, kPageSize));
  map_part(descriptor_.number(), parts[kRecords], kRecordRegion.start);
  map_only_touched_pages(pointer_to<void>(kRecordRegion.start), parts[kRecords].size);
  // Copying these pages in one call costs far less than a fault for each. An older kernel leaves it to the faults.
  const auto* hot = reinterpret_cast<const Region*>(head_.data() + parts[kHotRecords].offset);
  for (const Region& region : std::span(hot, parts[kHotRecords].size / sizeof(Region))) {
    const uintptr_t start = align_down(region.start, kPageSize);
    madvise(pointer_to<void>(start), region.end() - start, MADV_POPULATE_WRITE);
  }
  CHECK(read_fully_at(descriptor_.number(), parts[kClassTable].offset, class_table(), parts[kClassTable].size));
  CHECK(parts[kGlobals].size == persistent_globals().size());
  std::memcpy(persistent_globals().data(), head_.data() + parts[kGlobals].offset, parts[kGlobals].size);
}

void SnapshotFile::map_heap() const {
  const auto& parts = header().parts;
  const heap::Image image = heap::claim_image(parts[kObjects].size);
  map_part(descriptor_.number(), parts[kObjects], image.objects.start);
  CHECK(read_fully_at(descriptor_.number(), parts[kCardStarts].offset, image.card_starts.data(),
                      image.card_starts.size()));
}

}  // namespace dewar
