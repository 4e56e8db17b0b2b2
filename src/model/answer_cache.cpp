// Filling and growing the answer caches.
#include "model/answer_cache.h"

#include <algorithm>
#include <bit>

#include "base/persistent.h"
#include "model/class.h"

namespace dewar {
namespace {

constexpr uint32_t kFirstCapacity = 4;
constexpr uint32_t kMostCapacityToSeparate = 32;

Mutex writers;
PERSISTENT AnswerCache* empty_cache = nullptr;

AnswerCache* new_cache(RecordArena& arena, uint32_t capacity) {
  auto* cache = static_cast<AnswerCache*>(arena.allocate(sizeof(AnswerCache) + (capacity * sizeof(uint64_t))));
  cache->mask = capacity - 1;
  return cache;
}

void insert(AnswerCache& cache, uint64_t entry) {
  uint32_t position = AnswerCache::hash(static_cast<uint32_t>(entry));
  while (cache.entries()[position & cache.mask] != 0) ++position;
  store_relaxed(cache.entries()[position & cache.mask], entry);
  ++cache.used;
}

// Compiled code makes the first probe inline, and that should nearly always decide. So a cache is at most half full,
// and a small one also grows to give the new key a place of its own.
uint32_t capacity_to_add(AnswerCache& cache, uint32_t key) {
  const uint32_t least = std::max({cache.mask + 1, kFirstCapacity, std::bit_ceil(2 * (cache.used + 1))});
  for (uint32_t capacity = least; capacity <= kMostCapacityToSeparate; capacity *= 2) {
    const auto collides = [&](uint64_t entry) {
      return entry != 0 && (AnswerCache::hash(static_cast<uint32_t>(entry)) ^ AnswerCache::hash(key)) % capacity == 0;
    };
    if (std::ranges::none_of(std::span(cache.entries(), cache.mask + 1), collides)) return capacity;
  }
  return least;
}

}  // namespace

AnswerCache* empty_answer_cache() {
  // The first class is defined before there is a second thread.
  if (empty_cache == nullptr) {
    RecordArena arena;
    empty_cache = new_cache(arena, 1);
  }
  return empty_cache;
}

void remember_answer(Class& klass, const void* record, uint32_t answer) {
  const Locked locked(writers);
  AnswerCache* cache = klass.answers;
  if (cache->find(record) != AnswerCache::kUnknown) return;
  if (const uint32_t capacity = capacity_to_add(*cache, address_of(record)); capacity != cache->mask + 1) {
    AnswerCache* larger = new_cache(klass.owner->arena, capacity);
    for (const uint64_t entry : std::span(cache->entries(), cache->mask + 1)) {
      if (entry != 0) insert(*larger, entry);
    }
    store_release(klass.answers, larger);
    cache = larger;
  }
  insert(*cache, (uint64_t{answer} << 32) | address_of(record));
}

void forget_answers(Class& klass) {
  const Locked locked(writers);
  AnswerCache* cache = klass.answers;
  if (cache->used == 0) return;
  for (uint64_t& entry : std::span(cache->entries(), cache->mask + 1)) store_relaxed(entry, 0);
  cache->used = 0;
}

}  // namespace dewar
