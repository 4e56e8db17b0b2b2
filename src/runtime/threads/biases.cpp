// Granting and revoking biases.
#include "runtime/threads/biases.h"

#include "base/log.h"
#include "model/class.h"
#include "runtime/threads/details.h"
#include "runtime/threads/lock_word.h"
#include "runtime/threads/pauses.h"
#include "runtime/threads/threads.h"

namespace dewar {
namespace {

// Handshakes after which a class's objects are no longer biased.
constexpr uint8_t kMostRevocations = 20;

bool acquire_bias(const Thread& thread, Object* object) {
  const Header header = load_header(object);
  if (header.lock_state() == LockState::Biased) return header.hash == thread.id;
  return header.lock_state() == LockState::Unlocked && header.hash == 0 &&
         load_relaxed(object->klass()->bias_revocations) < kMostRevocations &&
         replace_header(object, header, header.with(LockState::Biased, thread.id));
}

// `owner` is the caller, or is stopped, or is null because it has ended. So nobody else can change the header.
void remove_bias(Thread* owner, Object* object, Random& hashes) {
  const uint32_t entries = owner != nullptr ? count_lock_entries(*owner, object) : 0;
  if (entries > 0) drop_lock_entries(*owner, object, 1);
  const Header header = load_header(object);
  const LockState state = entries > 1 ? LockState::Thin : LockState::Unlocked;
  CHECK(replace_header(object, header, header.with(state, draw_hash(hashes))));
}

}  // namespace

bool try_enter_biased(Thread& thread, Object* object) {
  drop_idle_biases(thread);
  if (thread.lock_count + 2 > Thread::kLockStackCapacity || count_lock_entries(thread, object) != 0 ||
      !acquire_bias(thread, object)) {
    return false;
  }
  thread.lock_stack[++thread.lock_count] = object;
  thread.lock_stack[++thread.lock_count] = object;
  return true;
}

void revoke_bias(Thread& thread, Object* object) {
  Header header = load_header(object);
  if (header.lock_state() != LockState::Biased) return;
  Random& hashes = thread.details->hashes;
  if (header.hash == thread.id) return remove_bias(&thread, object, hashes);

  const Rooted<> rooted(thread, object);
  const WorldLock world(thread);
  header = load_header(rooted);
  if (header.lock_state() != LockState::Biased) return;
  // A thread that has been given the id of one that ended inherits its biases.
  Thread* owner = nullptr;
  for_each_thread([&](Thread& other) {
    if (other.id == header.hash) owner = &other;
  });
  if (owner == nullptr) return remove_bias(nullptr, rooted, hashes);
  run_in_handshake(*owner, [&] {
    // The owner may have revoked it before it stopped.
    if (rooted->lock_state() == LockState::Biased) remove_bias(owner, rooted, hashes);
  });
  Class& klass = *rooted->klass();
  if (klass.bias_revocations < kMostRevocations) store_relaxed(klass.bias_revocations, klass.bias_revocations + 1);
  LOG(Debug, Monitor, "revoked a bias of {} by a handshake{}", external_name(klass),
      klass.bias_revocations == kMostRevocations ? "; the class is no longer biased" : "");
}

void drop_idle_biases(Thread& thread) {
  uint32_t kept = 0;
  for (uint32_t entry = 1; entry <= thread.lock_count; ++entry) {
    Object* object = thread.lock_stack[entry];
    const bool is_alone =
        thread.lock_stack[kept] != object && (entry == thread.lock_count || thread.lock_stack[entry + 1] != object);
    if (!is_alone || object->lock_state() != LockState::Biased) thread.lock_stack[++kept] = object;
  }
  thread.lock_count = kept;
}

}  // namespace dewar
