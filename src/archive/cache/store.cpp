// Looks entries up in the program's file and the JDK's, and merges this run's into the former.
#include "archive/cache/store.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

namespace dewar {
namespace {

// An entry is dropped once this many saves in a row came from runs that did not use it.
constexpr uint32_t kLongestIdleness = 24;
// A program may generate classes without end.
constexpr size_t kMostNotes = 1 << 17;

}  // namespace

Store::Store(std::string own_path, std::string base_path, const Digest& build)
    : own_path_(std::move(own_path)), base_path_(std::move(base_path)), build_(build) {
  reopen();
}

void Store::reopen() {
  // In a writer the old numbers are closed already, or belong to other files by now.
  new (&own_) EntryFile(own_path_.empty() ? EntryFile() : EntryFile(own_path_, build_));
  new (&base_) EntryFile;
  is_base_open_ = base_path_.empty();
}

const EntryFile& Store::base() {
  if (!load_acquire(is_base_open_)) {
    const Locked locked(lock_);
    if (!is_base_open_) base_ = EntryFile(base_path_, build_);
    store_release(is_base_open_, true);
  }
  return base_;
}

void Store::note_use(const Digest& key) {
  const Locked locked(lock_);
  if (used_.size() < 2 * kMostNotes) used_.push_back(key.words[0]);
}

bool Store::contains(const Digest& key) {
  if (!own_.find(key)) return base().find(key).has_value();
  note_use(key);
  return true;
}

std::optional<std::vector<uint8_t>> Store::read(const Digest& key) {
  if (const auto slot = own_.find(key)) {
    std::vector<uint8_t> value(slot->size);
    if (own_.read(*slot, value)) {
      note_use(key);
      return value;
    }
    fetch_add(damaged_count_, 1);
  }
  if (const auto slot = base().find(key)) {
    std::vector<uint8_t> value(slot->size);
    if (base().read(*slot, value)) return value;
  }
  return {};
}

void Store::add(const Digest& key, EntryKind kind, std::vector<uint8_t> value) {
  const Locked locked(lock_);
  if (kind == EntryKind::ClassChecks && ++added_checks_ > kMostNotes) return;
  added_.push_back({key, kind, 0, std::move(value)});
}

bool Store::save(size_t most_bytes, unsigned mode) {
  const Locked locked(lock_);
  const uint32_t now = own_.header().save_number + 1;
  std::vector<NewEntry> entries;
  std::unordered_map<Digest, size_t, DigestHash> positions;
  const auto merge = [&](NewEntry entry) {
    const auto [position, is_new] = positions.try_emplace(entry.key, entries.size());
    if (is_new) return entries.push_back(std::move(entry));
    NewEntry& older = entries[position->second];
    older.last_use = now;
    if (!entry.value.empty()) older.value = std::move(entry.value);
  };
  const std::unordered_set<uint64_t> used(used_.begin(), used_.end());
  for (const EntrySlot& slot : own_.entries()) {
    NewEntry entry{slot.key, slot.kind, used.contains(slot.key.words[0]) ? now : slot.last_use, {}};
    if (now - entry.last_use >= kLongestIdleness) continue;
    entry.value.resize(slot.size);
    if (own_.read(slot, entry.value)) merge(std::move(entry));
  }
  for (NewEntry& entry : added_) merge({entry.key, entry.kind, now, std::move(entry.value)});
  std::ranges::sort(entries, std::greater(), &NewEntry::last_use);
  return write_entry_file(own_path_, build_, now, entries, most_bytes, mode);
}

}  // namespace dewar
