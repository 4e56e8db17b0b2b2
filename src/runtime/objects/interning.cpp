// The table of interned strings: open addressing over weak roots, keyed by String.hashCode().
#include <algorithm>
#include <bit>
#include <vector>

#include "classfile/modified_utf8.h"
#include "gc/roots.h"
#include "runtime/objects/string_contents.h"
#include "runtime/objects/strings.h"

namespace dewar {
namespace {

template <typename Unit>
uint32_t hash_of(std::span<const Unit> units) {
  uint32_t hash = 0;
  for (const Unit unit : units) hash = (31 * hash) + unit;
  return hash;
}

// An entry whose string has died stays, as a tombstone, until the table is rebuilt.
class InternTable {
 public:
  template <typename Unit>
  Object* find(std::span<const Unit> units, uint32_t hash) {
    const Locked locked(lock_);
    return search(units, hash);
  }

  template <typename Unit>
  Object* find_or_add(Object* string, std::span<const Unit> units, uint32_t hash) {
    const Locked locked(lock_);
    if (Object* found = search(units, hash)) return found;
    if (occupied_ >= entries_.size() / 4 * 3) rebuild();
    place({hash, new_global_root(string, Strength::Weak)});
    return string;
  }

  void prune() {
    const Locked locked(lock_);
    if (occupied_ - count_live() > occupied_ / 8) rebuild();
  }

 private:
  static constexpr size_t kSmallestCapacity = 2048;

  struct Entry {
    uint32_t hash = 0;
    Near<Root> root;

    [[nodiscard]] bool is_live() const { return root != nullptr && root->object != nullptr; }
  };

  // Similar strings have nearby hashes, which linear probing would pile up.
  [[nodiscard]] size_t home_of(uint32_t hash) const REQUIRES(lock_) {
    return (hash * uint64_t{0x9e37'79b9'7f4a'7c15} >> 32) & (entries_.size() - 1);
  }
  [[nodiscard]] size_t after(size_t index) const REQUIRES(lock_) { return (index + 1) & (entries_.size() - 1); }
  [[nodiscard]] size_t count_live() const REQUIRES(lock_) { return std::ranges::count_if(entries_, &Entry::is_live); }

  template <typename Unit>
  Object* search(std::span<const Unit> units, uint32_t hash) const REQUIRES(lock_) {
    const auto has_same_units = [&](auto others) { return std::ranges::equal(units, others); };
    for (size_t index = home_of(hash); entries_[index].root != nullptr; index = after(index)) {
      const Entry& entry = entries_[index];
      if (entry.hash == hash && entry.is_live() && with_string_units(entry.root->object, has_same_units)) {
        return entry.root->object;
      }
    }
    return nullptr;
  }

  void place(Entry entry) REQUIRES(lock_) {
    size_t index = home_of(entry.hash);
    while (entries_[index].root != nullptr) index = after(index);
    entries_[index] = entry;
    ++occupied_;
  }

  void rebuild() REQUIRES(lock_) {
    std::vector<Entry> entries(std::max(kSmallestCapacity, std::bit_ceil(2 * count_live())));
    entries.swap(entries_);
    occupied_ = 0;
    for (const Entry& entry : entries) {
      if (entry.is_live()) {
        place(entry);
      } else if (entry.root != nullptr) {
        delete_global_root(entry.root, Strength::Weak);
      }
    }
  }

  Mutex lock_;
  std::vector<Entry> entries_ GUARDED_BY(lock_){kSmallestCapacity};
  size_t occupied_ GUARDED_BY(lock_) = 0;
};

InternTable& intern_table() {
  static auto& table = *new InternTable;
  return table;
}

// `units` and `text` are the same characters, outside the heap.
template <typename Unit, typename Text>
Throws<Object*> intern_units(Thread& thread, std::span<const Unit> units, Text text) {
  const uint32_t hash = hash_of(units);
  if (Object* found = intern_table().find(units, hash)) return found;
  Object* string = TRY(new_string(thread, text));
  field_of<uint32_t>(string, KnownField::String_hash) = hash;
  return intern_table().find_or_add(string, units, hash);
}

}  // namespace

Throws<Object*> intern(Thread& thread, std::string_view text) {
  if (is_ascii(text))
    return intern_units(thread, std::span(reinterpret_cast<const uint8_t*>(text.data()), text.size()), text);
  const std::u16string units = decode_modified_utf8(text);
  return intern_units(thread, std::span(units), std::u16string_view(units));
}

Object* intern(Object* string) {
  const uint32_t cached = load_relaxed(field_of<uint32_t>(string, KnownField::String_hash));
  return with_string_units(string, [&](auto units) {
    return intern_table().find_or_add(string, units, cached != 0 ? cached : hash_of(units));
  });
}

void prune_interned_strings() { intern_table().prune(); }

}  // namespace dewar
