// Buffers, compresses and writes.
#include "services/heap_dump/hprof_writer.h"

#include <libdeflate.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "base/files.h"
#include "base/system.h"

namespace dewar::hprof {
namespace {

constexpr size_t kBufferBytes = 512 * kKiB;
constexpr size_t kRecordHeaderBytes = 9;
constexpr char kMagic[] = "JAVA PROFILE 1.0.2";

template <typename T>
void copy_swapped(char* to, const char* from, size_t bytes) {
  for (size_t at = 0; at < bytes; at += sizeof(T)) {
    T value;
    std::memcpy(&value, from + at, sizeof value);
    value = std::byteswap(value);
    std::memcpy(to + at, &value, sizeof value);
  }
}

}  // namespace

Writer::Writer(int descriptor, int gzip_level) : descriptor_(descriptor), buffer_(kBufferBytes), at_(buffer_.data()) {
  if (gzip_level != 0) {
    compressor_ = libdeflate_alloc_compressor(gzip_level);
    if (compressor_ == nullptr) error_ = ENOMEM;
    compressed_.resize(libdeflate_gzip_compress_bound(compressor_, kBufferBytes));
  }
  put_text({kMagic, sizeof kMagic});
  put(uint32_t{sizeof(Id)});
  put(static_cast<uint64_t>(wall_clock_nanoseconds() / 1'000'000));
}

Writer::~Writer() { libdeflate_free_compressor(compressor_); }

void Writer::begin(Record tag, size_t length) {
  end_segment();
  put(static_cast<uint8_t>(tag));
  put(uint32_t{0});  // Microseconds since the header's time.
  put(static_cast<uint32_t>(length));
}

void Writer::begin_segment_for(size_t length) {
  if (kRecordHeaderBytes + length > room()) flush();
  begin(Record::HeapSegment, length);
  if (length <= room()) segment_ = at_;
}

void Writer::end_segment() {
  if (segment_ == nullptr) return;
  const uint32_t length = std::byteswap(static_cast<uint32_t>(at_ - segment_));
  std::memcpy(std::exchange(segment_, nullptr) - sizeof length, &length, sizeof length);
}

void Writer::put_values(const void* values, size_t count, int shift) {
  const char* from = static_cast<const char*>(values);
  for (size_t left = count << shift; left != 0;) {
    if (room() >> shift == 0) flush();
    const size_t bytes = std::min(left, room() >> shift << shift);
    switch (shift) {
      case 0: std::memcpy(at_, from, bytes); break;
      case 1: copy_swapped<uint16_t>(at_, from, bytes); break;
      case 2: copy_swapped<uint32_t>(at_, from, bytes); break;
      default: copy_swapped<uint64_t>(at_, from, bytes);
    }
    at_ += bytes;
    from += bytes;
    left -= bytes;
  }
}

void Writer::flush() {
  end_segment();
  std::string_view bytes(buffer_.data(), std::exchange(at_, buffer_.data()));
  if (error_ != 0) return;
  if (compressor_ != nullptr) {
    bytes = {compressed_.data(),
             libdeflate_gzip_compress(compressor_, bytes.data(), bytes.size(), compressed_.data(), compressed_.size())};
  }
  errno = ENOSPC;  // For a write that makes no progress.
  if (!write_fully(descriptor_, bytes)) error_ = errno;
  written_bytes_ += bytes.size();
}

}  // namespace dewar::hprof
