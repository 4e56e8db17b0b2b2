// What the kinds of lock share: an object's header as one word, and its entries on a lock stack.
#pragma once

#include <algorithm>
#include <bit>

#include "base/random.h"
#include "runtime/threads/thread.h"

namespace dewar {

// The lock state says what `hash` means, so the two are read and changed together.
struct Header {
  uint32_t status;
  uint32_t hash;

  [[nodiscard]] LockState lock_state() const { return static_cast<LockState>(status & Object::kLockMask); }
  [[nodiscard]] Header with(LockState state, uint32_t new_hash) const {
    return {(status & ~Object::kLockMask) | static_cast<uint32_t>(state), new_hash};
  }
};

inline Header load_header(Object* object) { return std::bit_cast<Header>(load_acquire(object->field<uint64_t>(0))); }

inline bool replace_header(Object* object, Header from, Header to) {
  return compare_and_set(object->field<uint64_t>(0), std::bit_cast<uint64_t>(from), std::bit_cast<uint64_t>(to));
}

// 31 bits, and not 0.
inline uint32_t draw_hash(Random& source) { return std::max(static_cast<uint32_t>(source.next() >> 33), 1U); }

// The object's hash, drawn from `source` if it has none yet; or 0 if the lock is Biased.
inline uint32_t ensure_hash(Object* object, Random& source) {
  for (;;) {
    const Header header = load_header(object);
    if (header.lock_state() == LockState::Biased) return 0;
    if (header.hash != 0) return header.hash;
    const uint32_t hash = draw_hash(source);
    if (replace_header(object, header, {header.status, hash})) return hash;
  }
}

inline uint32_t count_lock_entries(Thread& thread, Object* object) {
  return static_cast<uint32_t>(std::ranges::count(thread.thin_locks(), object));
}

inline void drop_lock_entries(Thread& thread, Object* object, uint32_t entries) {
  const std::span<Object*> locks = thread.thin_locks();
  const auto first = std::ranges::find(locks, object);
  std::copy(first + entries, locks.end(), first);
  thread.lock_count -= entries;
}

}  // namespace dewar
