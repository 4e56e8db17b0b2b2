// What earlier runs of this program stored, and what this run will add.
#pragma once

#include <vector>

#include "archive/cache/entry_file.h"
#include "base/atomics.h"

namespace dewar {

// Any thread may look in it; nothing here reaches a safepoint or takes a lock.
class Store {
 public:
  // Any path may be empty. What `own_path` holds hides what `base_path` does; only the former is written.
  // `remade_base_path` stands in for a base of another build.
  Store(std::string own_path, const std::string& base_path, const std::string& remade_base_path, const Digest& build);

  // 8-aligned and for good; nothing if it is missing or damaged.
  [[nodiscard]] std::optional<EntryFile::Value> find(const EntryKey& key);
  [[nodiscard]] bool has_mapped(const void* address) const;
  void release_code_pages() const {
    own_.file.release_code_pages();
    base_.file.release_code_pages();
  }

  [[nodiscard]] const std::string& own_path() const { return own_path_; }
  [[nodiscard]] const EntryFile& own_file() const { return own_.file; }
  [[nodiscard]] uint32_t used_count() const { return load_relaxed(own_.last_turn); }
  [[nodiscard]] uint32_t damaged_count() const { return load_relaxed(own_.damaged_count); }

  // This run went without something that a save would give the next, at about this cost.
  void note_miss(uint64_t microseconds) { fetch_add(missed_microseconds_, microseconds); }
  [[nodiscard]] uint64_t missed_microseconds() const { return load_relaxed(missed_microseconds_); }

  // For the writer alone.
  void add(const EntryKey& key, std::vector<uint8_t> value) { added_.emplace_back(key, std::move(value)); }
  bool save(size_t most_bytes, unsigned mode) const;

 private:
  // A file whose values are each checked once.
  struct Layer {
    static constexpr uint32_t kUnread = 0, kDamaged = UINT32_MAX;

    void open(const std::expected<OpenFile, int>& opened, const Digest& build);
    std::optional<EntryFile::Value> find(const EntryKey& key);

    EntryFile file;
    std::vector<uint32_t> turns;  // By slot: when it was first used, counting from 1.
    uint32_t last_turn = 0;
    uint32_t damaged_count = 0;
  };

  [[nodiscard]] std::optional<std::vector<NewEntry>> used_entries() const;

  std::string own_path_;
  Digest build_;
  Layer own_, base_;
  uint64_t missed_microseconds_ = 0;
  std::vector<std::pair<EntryKey, std::vector<uint8_t>>> added_;
};

// Null with -Xshare:off.
inline Store* the_store = nullptr;

}  // namespace dewar
