// The natives of reference objects, and String.intern(), without the cost of JNI.
#pragma once

namespace dewar {

// Before the first class is defined.
void register_reference_builtins();

}  // namespace dewar
