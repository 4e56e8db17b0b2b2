// Biased locks (-XX:+UseBiasedLocking). See docs/threads.md.
//
// The header says Biased and names the owner, and neither changes while the owner locks and unlocks. On the owner's
// lock stack such an object has one entry more than it has levels. That spare entry makes the first level look like
// recursion, which the fast paths handle without an atomic instruction. An entry with no level above it is *idle*,
// and may be dropped at any time.
#pragma once

#include "runtime/threads/thread.h"

namespace dewar {

// Locks the object if it is, or can become, biased towards this thread. No safepoint.
bool try_enter_biased(Thread& thread, Object* object);
// Leaves the lock Thin if its owner holds it and Unlocked if not, with a hash, so that it is never biased again. Does
// nothing if it is not Biased. No safepoint if the bias is the caller's own.
void revoke_bias(Thread& thread, Object* object);
// For the thread itself, or inside a pause.
void drop_idle_biases(Thread& thread);

}  // namespace dewar
