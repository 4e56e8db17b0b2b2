// A path's number is its place in a hash table, so the table never moves: when one is half full, new paths go into
// another of twice the size, which lies just above it.
#include "runtime/races/contexts.h"

#include <bit>

#include "base/random.h"
#include "base/virtual_memory.h"

namespace dewar::races {
namespace {

struct alignas(8) Link {
  Path caller;
  ProbeNumber probe;
};

constexpr uint32_t kFirstCapacity = 1U << 14;
// A path below kProbeLimit is a probe whose callers are not known; the others are places in the tables.
constexpr uint32_t kPlaces = (1U << kPathBits) - kProbeLimit;

uint64_t* links = nullptr;
uint32_t capacity = kFirstCapacity;  // Of the table in use, and also its first place.
alignas(64) uint32_t link_count = 0;

Path extend(Path caller, ProbeNumber probe) {
  const auto wanted = std::bit_cast<uint64_t>(Link{caller, probe});
  const uint32_t size = load_relaxed(capacity);
  for (auto hash = static_cast<uint32_t>((wanted * kGoldenMultiplier) >> 40);; ++hash) {
    const uint32_t place = size + (hash & (size - 1));
    uint64_t found = load_relaxed(links[place]);
    if (found == 0) {
      if (load_relaxed(link_count) >= kPlaces / 2) return probe;
      if (compare_exchange(links[place], found, wanted)) {
        // The tables so far have twice this many places, but for those below the first.
        if (fetch_add(link_count, 1) + (kFirstCapacity / 2) >= size && 2 * size < kPlaces) {
          compare_and_set(capacity, size, 2 * size);
        }
        found = wanted;
      }
    }
    if (found == wanted) return kProbeLimit + place;
  }
}

}  // namespace

bool reserve_paths() {
  links = static_cast<uint64_t*>(map_memory(kPlaces * sizeof(Link)));
  if (links == nullptr) return false;
  const size_t small_bytes = 2 * kMiB;
  advise_huge_pages(links + (small_bytes / sizeof(Link)), (kPlaces * sizeof(Link)) - small_bytes, true);
  return true;
}

Path find_path(uintptr_t context, ProbeNumber probe) {
  CallEntry* const caller = pointer_to<CallEntry>(context & ~kMuted) - 1;
  CallEntry* entry = caller;
  while (entry->path == 0) --entry;
  for (; entry != caller; ++entry) entry[1].path = extend(entry->path, entry[1].call);
  return extend(caller->path, probe);
}

std::vector<ProbeNumber> probes_on(Path path) {
  std::vector<ProbeNumber> probes;
  while (path >= kProbeLimit) {
    const auto link = std::bit_cast<Link>(load_relaxed(links[path - kProbeLimit]));
    probes.push_back(link.probe);
    path = link.caller;
  }
  if (path != kEmptyPath) probes.insert(probes.end(), {path, 0});
  return probes;
}

}  // namespace dewar::races
