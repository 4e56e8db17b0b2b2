// Looks entries up in the program's file and the JDK's, and merges this run's into the former.
#include "archive/cache/store.h"

#include <sys/stat.h>

#include <algorithm>
#include <unordered_map>

#include "archive/cache/report.h"
#include "archive/sparse_mapping.h"
#include "base/sizes.h"

namespace dewar {
namespace {

// An entry is dropped once this many saves in a row came from runs that did not use it.
constexpr uint16_t kLongestIdleness = 24;

}  // namespace

void Store::Layer::open(const std::expected<OpenFile, int>& opened, const Digest& build) {
  file = EntryFile(opened, build);
  turns.resize(file.slots().size());
}

std::optional<EntryFile::Value> Store::Layer::find(const EntryKey& key) {
  const EntrySlot* slot = file.find(key);
  if (slot == nullptr) return {};
  uint32_t& turn = turns[slot - file.slots().data()];
  if (load_relaxed(turn) == kUnread) {
    const bool is_whole = file.read(*slot).has_value();
    if (!is_whole) fetch_add(damaged_count, 1);
    store_relaxed(turn, is_whole ? fetch_add(last_turn, 1) + 1 : kDamaged);
  }
  if (load_relaxed(turn) == kDamaged) return {};
  return file.read_again(*slot);
}

Store::Store(std::string own_path, const std::string& base_path, const std::string& remade_base_path,
             const Digest& build)
    : own_path_(std::move(own_path)), build_(build) {
  if (!base_path.empty()) base_.open(open_regular_file(base_path), build);  // As trusted as the library beside it.
  if (base_.file.state() == FileState::OtherBuild) base_.open(open_trusted_file(remade_base_path), build);
  map_only_touched_pages(base_.file.mapping().bytes().data(), base_.file.mapping().bytes().size());
  if (own_path_.empty()) return;
  auto opened = open_trusted_file(own_path_);
  own_.open(opened, build);
  if (own_.file.state() != FileState::Usable) return;
  const auto code = own_.file.mapping().bytes().subspan(own_.file.header().code_offset & ~(kPageSize - 1));
  map_only_touched_pages(code.data(), code.size());
  futimens(opened->descriptor.number(), nullptr);  // Eviction goes by this time.
  guard_mapping(std::move(opened->descriptor), own_.file.mapping());
}

std::optional<EntryFile::Value> Store::find(const EntryKey& key) {
  const auto value = own_.find(key);
  return value ? value : base_.find(key);
}

bool Store::has_mapped(const void* address) const {
  return std::ranges::any_of(std::array{&own_, &base_}, [&](const Layer* layer) {
    const auto bytes = layer->file.mapping().bytes();
    return address_of(address) - address_of(bytes.data()) < bytes.size();
  });
}

// In the order of their use, so that the next run touches few pages in vain. Nothing if one has changed since: the file
// has been written to, and what the writer made of its classes is not to be trusted.
std::optional<std::vector<NewEntry>> Store::used_entries() const {
  std::vector<std::pair<uint32_t, const EntrySlot*>> used;
  for (size_t index = 0; index < own_.turns.size(); ++index) {
    const uint32_t turn = own_.turns[index];
    if (turn != Layer::kUnread && turn != Layer::kDamaged) used.emplace_back(turn, &own_.file.slots()[index]);
  }
  std::ranges::sort(used);
  std::vector<NewEntry> entries;
  for (const auto& [turn, slot] : used) {
    const auto value = own_.file.read(*slot);
    if (!value) return {};
    entries.push_back({slot->key(), 0, *value});
  }
  return entries;
}

bool Store::save(size_t most_bytes, unsigned mode) const {
  const auto used = used_entries();
  if (!used) return false;
  std::vector<NewEntry> entries;
  std::unordered_map<EntryKey, size_t, EntryKeyHash> positions;
  const auto place = [&](const NewEntry& entry) -> NewEntry& {
    const auto [position, is_new] = positions.try_emplace(entry.key, entries.size());
    return is_new ? entries.emplace_back(entry) : entries[position->second];
  };
  place({kReportKey, 0, {}});  // First, so that no limit leaves it out.
  for (const NewEntry& entry : *used) place(entry);

  // Another run may have saved since this one began. If not, a second mapping would double the resident pages.
  const EntryFile reopened(open_trusted_file(own_path_), build_);
  const bool is_unchanged = reopened.header().save_time == own_.file.header().save_time;
  const EntryFile& newest = is_unchanged ? own_.file : reopened;
  std::vector<NewEntry> idle;
  for (const EntrySlot& slot : newest.slots()) {
    const auto value = newest.read(slot);
    if (!value) continue;
    if (const auto position = positions.find(slot.key()); position != positions.end()) {
      entries[position->second].value = *value;
    } else if (slot.idleness < kLongestIdleness) {
      idle.push_back({slot.key(), static_cast<uint16_t>(slot.idleness + 1), *value});
    }
  }
  for (const auto& [key, value] : added_) place({key, 0, value}).value = value;
  std::ranges::sort(idle, {}, [](const NewEntry& entry) { return std::pair(entry.idleness, entry.value.data()); });
  for (const NewEntry& entry : idle) place(entry);
  return write_entry_file(own_path_, build_, entries, most_bytes, mode);
}

}  // namespace dewar
