// Immutable lists of words that shadow cells share and nobody frees: the newest overwrite the oldest. A checksum tells
// a reader that a list is gone, and it must then assume whatever reports no race.
#pragma once

#include <span>

#include "base/atomics.h"
#include "base/random.h"
#include "base/sizes.h"
#include "base/virtual_memory.h"

namespace dewar::races {

class Ring {
 public:
  static constexpr size_t kWords = size_t{1} << 22;
  static constexpr size_t kChunkWords = 2048;  // More than the longest list.

  // The rest of the chunk that one thread is filling.
  struct Cursor {
    uint32_t next = 0;
    uint32_t end = 0;
  };

  [[nodiscard]] bool reserve() {
    words_ = static_cast<uint64_t*>(map_memory(kWords * sizeof(uint64_t)));
    return words_ != nullptr;
  }

  // Gives the list's position, which others may learn only through a releasing store.
  uint32_t keep(Cursor& cursor, uint64_t key, std::span<const uint64_t> list) {
    if (cursor.end - cursor.next <= list.size()) {
      cursor.next = fetch_add(next_chunk_, kChunkWords) % kWords;
      cursor.end = cursor.next + kChunkWords;
    }
    const uint32_t position = cursor.next;
    cursor.next += 1 + list.size();
    for (size_t index = 0; index < list.size(); ++index) store_relaxed(words_[position + 1 + index], list[index]);
    store_relaxed(words_[position], header_for(key, list));
    return position;
  }

  // Copies the list that was kept there under that key into the buffer. Empty if it is gone.
  [[nodiscard]] std::span<uint64_t> recall(uint32_t position, uint64_t key, std::span<uint64_t> buffer) const {
    const uint64_t header = header_at(position);
    const size_t count = header % kChunkWords;
    if (count > buffer.size() || position + count >= kWords) return {};
    for (size_t index = 0; index < count; ++index) buffer[index] = load_relaxed(words_[position + 1 + index]);
    return header == header_for(key, buffer.first(count)) ? buffer.first(count) : std::span<uint64_t>();
  }

  // While this stays the same, the list is very likely still there.
  [[nodiscard]] uint64_t header_at(uint32_t position) const { return load_relaxed(words_[position]); }

 private:
  static uint64_t header_for(uint64_t key, std::span<const uint64_t> list) {
    uint64_t sum = (key + 1) * kGoldenMultiplier;
    for (const uint64_t word : list) sum = (sum ^ (sum >> 29) ^ word) * kGoldenMultiplier;
    return align_down(sum, kChunkWords) | list.size();
  }

  uint64_t* words_ = nullptr;
  alignas(64) size_t next_chunk_ = 0;
};

}  // namespace dewar::races
