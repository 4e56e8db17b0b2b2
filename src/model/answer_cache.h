// What has been asked of a class about interfaces, filled on demand in place of interface tables: a key is an
// interface method (answer: the selected method) or a supertype outside the display (answer: kYes or kNo).
// Readers take no lock. A full cache is replaced by a larger one; the old one stays valid until its class dies.
#pragma once

#include "base/atomics.h"
#include "base/sizes.h"

namespace dewar {

struct Class;

struct alignas(8) AnswerCache {
  static constexpr uint32_t kUnknown = 0, kYes = 1, kNo = 2;

  // `mask + 1` entries follow, never all in use: the key's address in the low half, the answer in the high half.
  // Collisions probe linearly, wrapping round.
  uint32_t mask;
  uint32_t used;

  // Compiled code with a constant key folds this.
  static constexpr uint32_t hash(uint32_t key) { return (key * 0x9e37'79b1U) >> 16; }
  [[nodiscard]] uint64_t* entries() { return reinterpret_cast<uint64_t*>(this + 1); }

  [[nodiscard]] uint32_t find(const void* record) {
    const auto key = static_cast<uint32_t>(address_of(record));
    for (uint32_t position = hash(key);; ++position) {
      const uint64_t entry = load_relaxed(entries()[position & mask]);
      if (static_cast<uint32_t>(entry) == key || entry == 0) return entry >> 32;
    }
  }
};

// The shared cache with one unused entry that every class starts with.
AnswerCache* empty_answer_cache();
void remember_answer(Class& klass, const void* record, uint32_t answer);
// At a safepoint, before a key's memory is reused.
void forget_answers(Class& klass);

}  // namespace dewar
