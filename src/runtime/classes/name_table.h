// Records by name. Readers take no lock; writers exclude each other. Nothing is removed: the table dies with its arena.
#pragma once

#include <string_view>

#include "base/record_arena.h"

namespace dewar {

inline std::string_view copy_text(RecordArena& arena, std::string_view text) {  // Followed by NUL.
  auto* copy = static_cast<char*>(arena.allocate(text.size() + 1));
  text.copy(copy, text.size());
  return {copy, text.size()};
}

template <typename Record>
class NameTable {
 public:
  [[nodiscard]] Record* find(std::string_view name) const {
    Slots* slots = load_acquire(slots_);
    if (slots == nullptr) return nullptr;
    const uint32_t hash = hash_of(name);
    for (uint32_t position = hash;; ++position) {
      // Acquire, paired with the release in Slots::put(): the record is complete.
      const uint64_t entry = load_acquire(slots->at(position));
      if (entry == 0) return nullptr;
      if (entry >> 32 == hash && record_of(entry)->name() == name) return record_of(entry);
    }
  }

  // The name is not in the table yet.
  void add(RecordArena& arena, Record* record) {
    if (slots_ == nullptr || 4 * (slots_->used + 1) > 3 * slots_->capacity) grow(arena);
    slots_->put((uint64_t{hash_of(record->name())} << 32) | address_of(record));
  }

  template <typename Visit>
  void for_each(const Visit& visit) const {
    Slots* slots = load_acquire(slots_);
    for (uint32_t position = 0; slots != nullptr && position < slots->capacity; ++position) {
      if (const uint64_t entry = load_acquire(slots->at(position))) visit(*record_of(entry));
    }
  }

 private:
  // `capacity` entries follow: the name's hash in the high half, the record in the low half.
  struct alignas(8) Slots {
    uint32_t capacity;
    uint32_t used;

    uint64_t& at(uint32_t position) { return reinterpret_cast<uint64_t*>(this + 1)[position & (capacity - 1)]; }
    void put(uint64_t entry) {
      uint32_t position = entry >> 32;
      while (at(position) != 0) ++position;
      store_release(at(position), entry);
      ++used;
    }
  };

  static uint32_t hash_of(std::string_view name) { return std::hash<std::string_view>{}(name); }
  static Record* record_of(uint64_t entry) { return pointer_to<Record>(static_cast<uint32_t>(entry)); }

  // The old slots stay valid for readers that are still in them.
  void grow(RecordArena& arena) {
    const uint32_t old_capacity = slots_ != nullptr ? slots_->capacity : 0;
    const uint32_t capacity = old_capacity != 0 ? 2 * old_capacity : 4;
    auto* grown = new (arena.allocate(sizeof(Slots) + (capacity * sizeof(uint64_t)))) Slots{capacity, 0};
    for (uint32_t position = 0; position < old_capacity; ++position) {
      if (slots_->at(position) != 0) grown->put(slots_->at(position));
    }
    store_release(slots_, grown);
  }

  Near<Slots> slots_;
};

}  // namespace dewar
