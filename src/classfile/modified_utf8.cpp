// Checking, decoding and encoding modified UTF-8.
#include "classfile/modified_utf8.h"

#include <cstdint>
#include <cstring>

namespace dewar {
namespace {

struct Unit {
  char16_t value;
  uint8_t length;  // 0 if malformed.
};

Unit unit_at(std::string_view text, size_t index) {
  const auto continues = [&](size_t step) { return index + step < text.size() && (text[index + step] & 0xc0) == 0x80; };
  const auto first = static_cast<uint8_t>(text[index]);
  if (first != 0 && first < 0x80) return {first, 1};
  if ((first & 0xe0) == 0xc0 && continues(1)) {
    return {static_cast<char16_t>(((first & 0x1f) << 6) | (text[index + 1] & 0x3f)), 2};
  }
  if ((first & 0xf0) == 0xe0 && continues(1) && continues(2)) {
    return {static_cast<char16_t>(((first & 0xf) << 12) | ((text[index + 1] & 0x3f) << 6) | (text[index + 2] & 0x3f)),
            3};
  }
  return {first, 0};
}

uint8_t shortest_length(char16_t unit) {
  if (unit >= 0x800) return 3;
  return unit >= 0x80 || unit == 0 ? 2 : 1;
}

// Sets the top bit of some byte exactly if a byte is zero or over 127.
template <typename Word>
Word unusual_bytes(const char* at) {
  constexpr auto kOnes = static_cast<Word>(0x0101010101010101);
  Word word;
  std::memcpy(&word, at, sizeof word);
  return (word | static_cast<Word>(word - kOnes)) & static_cast<Word>(kOnes << 7);
}

}  // namespace

bool is_ascii(std::string_view text) {
  const char* start = text.data();
  const size_t size = text.size();
  // The last read overlaps the one before it, which saves a loop over the remainder.
  if (size >= 8) {
    uint64_t unusual = unusual_bytes<uint64_t>(start + size - 8);
    for (size_t index = 0; index + 8 < size; index += 8) unusual |= unusual_bytes<uint64_t>(start + index);
    return unusual == 0;
  }
  if (size >= 4) return (unusual_bytes<uint32_t>(start) | unusual_bytes<uint32_t>(start + size - 4)) == 0;
  return size == 0 || (unusual_bytes<uint8_t>(start) | unusual_bytes<uint8_t>(start + (size / 2)) |
                       unusual_bytes<uint8_t>(start + size - 1)) == 0;
}

bool is_valid_modified_utf8(std::string_view text, bool allow_overlong) {
  if (is_ascii(text)) return true;
  for (size_t index = 0; index < text.size();) {
    const Unit unit = unit_at(text, index);
    if (unit.length == 0 || (!allow_overlong && unit.length != shortest_length(unit.value))) return false;
    index += unit.length;
  }
  return true;
}

std::u16string decode_modified_utf8(std::string_view text) {
  std::u16string units;
  units.reserve(text.size());
  for (size_t index = 0; index < text.size();) {
    const Unit unit = unit_at(text, index);
    units.push_back(unit.value);
    index += unit.length != 0 ? unit.length : 1;
  }
  return units;
}

void append_modified_utf8(std::string& text, char16_t unit) {
  const uint8_t length = shortest_length(unit);
  if (length == 1) {
    text.push_back(static_cast<char>(unit));
    return;
  }
  if (length == 3) text.push_back(static_cast<char>(0xe0 | (unit >> 12)));
  text.push_back(static_cast<char>((length == 3 ? 0x80 : 0xc0) | ((unit >> 6) & 0x3f)));
  text.push_back(static_cast<char>(0x80 | (unit & 0x3f)));
}

}  // namespace dewar
