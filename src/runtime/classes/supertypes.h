// Loads and checks the direct supertypes of a class that is being defined (JVMS 5.3.5, steps 3 and 4).
#pragma once

#include <vector>

#include "model/class.h"
#include "runtime/threads/thread.h"

namespace dewar {

// Sets the draft's superclass and `skips_checks`, and returns its interfaces.
Throws<std::vector<Class*>> load_supertypes(Thread& thread, Class& draft, const Rooted<>& protection_domain);

}  // namespace dewar
