// The framing of an HPROF file: big-endian records, of which the heap's segments hold smaller items.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <vector>

struct libdeflate_compressor;

namespace dewar::hprof {

using Id = uint32_t;

enum class Record : uint8_t { Text = 1, LoadedClass = 2, Frame = 4, Trace = 5, HeapSegment = 0x1c, HeapEnd = 0x2c };

enum class Item : uint8_t {
  LocalHandleRoot = 2,
  FrameRoot = 3,
  PermanentClassRoot = 5,
  MonitorRoot = 7,
  ThreadRoot = 8,
  Class = 0x20,
  Instance = 0x21,
  ReferenceArray = 0x22,
  PrimitiveArray = 0x23,
  OtherRoot = 0xff,
};

// It never seeks: a segment ends with the buffer, and an item that is larger has a segment of its own.
class Writer {
 public:
  static constexpr size_t kLongestItem = UINT32_MAX - 1;

  // Each buffer becomes a gzip member, unless the level is 0.
  Writer(int descriptor, int gzip_level);
  ~Writer();
  Writer(const Writer&) = delete;
  Writer& operator=(const Writer&) = delete;

  // Exactly `length` bytes must follow each of these.
  void begin(Record tag, size_t length);
  void begin(Item tag, size_t length) {
    if (segment_ == nullptr || length >= room()) [[unlikely]]
      begin_segment_for(length + 1);
    put(static_cast<uint8_t>(tag));
  }
  template <typename Tag, typename... Words>
  void put_whole(Tag tag, Words... words) {
    begin(tag, sizeof...(words) * sizeof(uint32_t));
    (put(static_cast<uint32_t>(words)), ...);
  }

  template <std::unsigned_integral T>
  void put(T value) {
    if (room() < sizeof value) [[unlikely]]
      flush();
    value = std::byteswap(value);
    std::memcpy(at_, &value, sizeof value);
    at_ += sizeof value;
  }
  // Values are in the machine's order, and take `1 << shift` bytes.
  void put_value(const void* value, int shift) {
    switch (shift) {
      case 0: return put(*static_cast<const uint8_t*>(value));
      case 1: return put(*static_cast<const uint16_t*>(value));
      case 2: return put(*static_cast<const uint32_t*>(value));
      default: return put(*static_cast<const uint64_t*>(value));
    }
  }
  void put_values(const void* values, size_t count, int shift);
  void put_text(std::string_view text) { put_values(text.data(), text.size(), 0); }

  void flush();
  [[nodiscard]] int error() const { return error_; }  // The first errno, after which nothing is written; or 0.
  [[nodiscard]] uint64_t written_bytes() const { return written_bytes_; }

 private:
  [[nodiscard]] size_t room() const { return buffer_.data() + buffer_.size() - at_; }
  void begin_segment_for(size_t length);
  void end_segment();

  int descriptor_;
  libdeflate_compressor* compressor_ = nullptr;
  std::vector<char> buffer_;
  std::vector<char> compressed_;
  char* at_;
  char* segment_ = nullptr;  // The start of the open segment's items.
  int error_ = 0;
  uint64_t written_bytes_ = 0;
};

}  // namespace dewar::hprof
