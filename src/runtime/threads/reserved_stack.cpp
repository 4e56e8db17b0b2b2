// Deciding, at an overflow, whether the thread is in a critical section. Nothing is spent on this until then.
#include "runtime/threads/reserved_stack.h"

#include "runtime/frames.h"
#include "runtime/threads/details.h"
#include "runtime/threads/pauses.h"

namespace dewar {
namespace {

// Both stacks have several times this beyond their limits.
constexpr size_t kReservedBytes = 20 * kKiB;
// Critical sections are shallow, and an ordinary overflow should not walk its whole stack.
constexpr int kMostFramesSearched = 128;
// Enough for most static initialisers, and for those that they set off.
constexpr size_t kHeadroomBytes = 12 * kKiB;

bool is_in_critical_section(Thread& thread) {
  bool found = false;
  int remaining = kMostFramesSearched;
  walk_java_frames(thread, [&](const JavaFrame& frame) {
    found = frame.method->has(kReservedStackAccess);
    return !found && --remaining > 0;
  });
  return found;
}

// The thread's next poll installs it.
void set_native_limit(Thread& thread, uintptr_t limit, bool is_reserved) {
  thread.details->uses_reserved_stack = is_reserved;
  thread.true_native_limit = limit;
  request_poll(thread);
}

}  // namespace

bool may_use_reserved_frames(Thread& thread, uintptr_t end) {
  return end <= thread.true_interpreter_limit + kReservedBytes && is_in_critical_section(thread);
}

bool is_short_of_stack(Thread& thread) {
  const bool is_near_limit = address_of(__builtin_frame_address(0)) < thread.true_native_limit + kHeadroomBytes ||
                             address_of(thread.top_frame) + kHeadroomBytes > thread.true_interpreter_limit;
  return is_near_limit && !is_in_critical_section(thread);
}

bool try_with_reserved_native_stack(Thread& thread, FunctionRef<void()> call) {
  if (thread.details->uses_reserved_stack || !is_in_critical_section(thread)) return false;
  const uintptr_t limit = thread.true_native_limit;
  set_native_limit(thread, limit - kReservedBytes, true);
  call();
  set_native_limit(thread, limit, false);
  return true;
}

}  // namespace dewar
