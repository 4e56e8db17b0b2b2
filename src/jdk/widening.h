// Widening primitive conversion (JLS 5.1.2), as reflection applies it to arguments and array elements.
#pragma once

#include "classfile/descriptor.h"
#include "model/slot.h"
#include "runtime/threads/thread.h"

namespace dewar {

// `to` is primitive. Raises IllegalArgumentException if `from` does not widen to it, and reaches no safepoint
// otherwise.
Throws<Slot> widen(Thread& thread, Slot value, BasicType from, BasicType to);
// The same for what a wrapper holds. Null, and any other object, raise that exception too.
Throws<Slot> unbox_and_widen(Thread& thread, Object* wrapper, BasicType to);

Thrown raise_argument_mismatch(Thread& thread);

}  // namespace dewar
