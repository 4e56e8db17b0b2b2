// What earlier runs of this program stored, and what this run will add.
#pragma once

#include <vector>

#include "archive/cache/entry_file.h"
#include "base/mutex.h"

namespace dewar {

// Any thread may use it; nothing here reaches a safepoint.
class Store {
 public:
  // Either path may be empty. What `own_path` holds hides what `base_path` does; only the former is written.
  Store(std::string own_path, std::string base_path, const Digest& build);

  [[nodiscard]] bool contains(const Digest& key);
  // Aligned for any type; nothing if it is missing or damaged.
  [[nodiscard]] std::optional<std::vector<uint8_t>> read(const Digest& key);
  // An empty value never replaces another.
  void add(const Digest& key, EntryKind kind, std::vector<uint8_t> value);

  [[nodiscard]] const EntryFile& own_file() const { return own_; }
  [[nodiscard]] uint32_t damaged_count() const { return load_relaxed(damaged_count_); }

  // In the writer, which has none of the program's descriptors and may find a newer file.
  void reopen();
  bool save(size_t most_bytes, unsigned mode);

 private:
  const EntryFile& base();
  void note_use(const Digest& key);

  std::string own_path_, base_path_;
  Digest build_;
  EntryFile own_, base_;
  bool is_base_open_ = false;
  uint32_t damaged_count_ = 0;
  Mutex lock_;
  std::vector<uint64_t> used_ GUARDED_BY(lock_);  // The first words of keys.
  std::vector<NewEntry> added_ GUARDED_BY(lock_);
  size_t added_checks_ GUARDED_BY(lock_) = 0;
};

}  // namespace dewar
