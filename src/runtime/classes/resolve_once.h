// A reference resolves once: every attempt gets the outcome of the first to finish (JVMS 5.4.3).
#pragma once

#include "runtime/classes/resolution.h"
#include "runtime/objects/exceptions.h"

namespace dewar {

// Gives what `state` holds, or else settles it with what `attempt` gives or throws. For a class constant, `class_index`
// is its index: a remembered failure without a message gets the class's name.
template <typename Record, typename Attempt>
Throws<Record*> resolve_once(Thread& thread, Class* from, uint32_t& state, const Attempt& attempt,
                             uint16_t class_index = 0) {
  if (load_acquire(state) == 0) {
    Throws<Record*> result = attempt();
    if (result.ok()) return static_cast<Record*>(TRY(publish_result(thread, state, result.take())));
    const Thrown thrown = remember_failure(thread, from, state);
    // A thread that succeeded first has settled the outcome for all.
    const uint32_t settled = load_acquire(state);
    if (settled == 0 || is_failure(settled) || !is_pending(thread, KnownClass::LinkageError)) return thrown;
    take_exception(thread);
  }
  if (!is_failure(state)) return pointer_to<Record>(state);
  return raise_remembered_failure(thread, state, class_index != 0 ? from->image->indirect_text(class_index) : "");
}

// Null if the state word holds a failure, or nothing.
template <typename Record>
Record* settled_record(uint32_t state) {
  return is_failure(state) ? nullptr : pointer_to<Record>(state);
}

}  // namespace dewar
