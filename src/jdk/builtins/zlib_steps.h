// Keeps the JNI critical regions of Deflater and Inflater short, since a pause must wait for their end.
#pragma once

#include "base/atomics.h"
#include "model/members.h"

namespace dewar {

// What to bind to a native method: its JNI function, or one that calls it for a part of the data at a time.
void* with_zlib_steps(const Method& method, void* function);

// What a native of either class returns.
struct ZlibOutcome {
  uint64_t read : 31;
  uint64_t written : 31;
  uint64_t is_finished : 1;
  uint64_t needs_more : 1;  // A dictionary, or another try at changing the parameters.
};

// Notes `function` as the one that the wrapper calls, and returns the wrapper.
template <typename Function>
void* wrap_native(Function*& original, void* function, Function* wrapper) {
  store_relaxed(original, reinterpret_cast<Function*>(function));
  return reinterpret_cast<void*>(wrapper);
}

}  // namespace dewar
