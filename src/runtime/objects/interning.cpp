// The table of interned strings: open addressing over weak roots, keyed by String.hashCode().
#include <algorithm>
#include <bit>
#include <vector>

#include "base/persistent.h"
#include "base/random.h"
#include "classfile/modified_utf8.h"
#include "gc/access.h"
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

// Similar strings have nearby hashes, which linear probing would pile up.
size_t spread(uint32_t hash) { return hash * kGoldenMultiplier >> 32; }

template <typename Unit>
bool has_units(Object* string, std::span<const Unit> units) {
  return with_string_units(string, [&](auto others) { return std::ranges::equal(units, others); });
}

// The snapshot's strings never move or die, so their table needs no roots and no lock. Its size is a power of two.
struct FrozenEntry {
  uint32_t hash;
  HeapReference string;
};
PERSISTENT NearSpan<FrozenEntry> frozen;

template <typename Unit>
Object* find_frozen(std::span<const Unit> units, uint32_t hash) {
  for (size_t position = spread(hash); frozen.size() != 0; ++position) {
    const FrozenEntry& entry = frozen[position & (frozen.size() - 1)];
    Object* string = expand(entry.string);
    if (string == nullptr || (entry.hash == hash && has_units(string, units))) return string;
  }
  return nullptr;
}

// An entry whose string has died stays, as a tombstone, until the table is rebuilt.
class InternTable {
 public:
  template <typename Unit>
  Object* find(std::span<const Unit> units, uint32_t hash) {
    if (Object* found = find_frozen(units, hash)) return found;
    const Locked locked(lock_);
    return search(units, hash);
  }

  template <typename Unit>
  Object* find_or_add(Object* string, std::span<const Unit> units, uint32_t hash) {
    if (Object* found = find_frozen(units, hash)) return found;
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

  void freeze(RecordArena& arena) {
    const Locked locked(lock_);
    frozen = arena.make_span<FrozenEntry>(std::bit_ceil((count_live() * 3 / 2) + 1));
    for (const Entry& entry : std::exchange(entries_, std::vector<Entry>(kSmallestCapacity))) {
      if (entry.is_live()) {
        size_t position = spread(entry.hash);
        while (frozen[position & (frozen.size() - 1)].string != HeapReference::Null) ++position;
        frozen[position & (frozen.size() - 1)] = {entry.hash, compress(entry.root->object)};
      }
      if (entry.root != nullptr) delete_global_root(entry.root, Strength::Weak);
    }
    occupied_ = 0;
  }

 private:
  static constexpr size_t kSmallestCapacity = 512;

  struct Entry {
    uint32_t hash = 0;
    Near<Root> root;

    [[nodiscard]] bool is_live() const { return root != nullptr && root->object != nullptr; }
  };

  [[nodiscard]] size_t home_of(uint32_t hash) const REQUIRES(lock_) { return spread(hash) & (entries_.size() - 1); }
  [[nodiscard]] size_t after(size_t index) const REQUIRES(lock_) { return (index + 1) & (entries_.size() - 1); }
  [[nodiscard]] size_t count_live() const REQUIRES(lock_) { return std::ranges::count_if(entries_, &Entry::is_live); }

  template <typename Unit>
  Object* search(std::span<const Unit> units, uint32_t hash) const REQUIRES(lock_) {
    for (size_t index = home_of(hash); entries_[index].root != nullptr; index = after(index)) {
      const Entry& entry = entries_[index];
      if (entry.hash == hash && entry.is_live() && has_units(entry.root->object, units)) {
        return strengthen(entry.root->object);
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

void freeze_interned_strings(RecordArena& arena) { intern_table().freeze(arena); }
void prune_interned_strings() { intern_table().prune(); }

}  // namespace dewar
