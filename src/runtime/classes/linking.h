// Verification, preparation and initialisation (JVMS 5.4, 5.5).
#pragma once

#include "model/class.h"
#include "runtime/threads/thread.h"

namespace dewar {

Throws<void> link_class(Thread& thread, Class* klass);

Throws<void> initialize_class_slowly(Thread& thread, Class* klass);
// Also returns at once, with the class not yet initialised, to the thread that is initialising it.
inline Throws<void> initialize_class(Thread& thread, Class* klass) {
  if (klass->is_initialized()) [[likely]]
    return {};
  return initialize_class_slowly(thread, klass);
}

// Whether the options ask for such classes' format to be checked in full, and their bytecode to be verified.
bool checks_classes(const Loader& loader, bool is_from_path);
// Whether the options ask for this class's bytecode to be verified.
bool needs_verification(const Class& klass);
// Defined in runtime/verifier. Raises VerifyError, or what loading another class raised.
Throws<void> verify_class(Thread& thread, Class* klass);

}  // namespace dewar
