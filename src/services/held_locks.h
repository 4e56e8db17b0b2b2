// Which frame took each of a thread's locks.
#pragma once

#include <vector>

#include "runtime/threads/thread.h"

namespace dewar {

struct HeldLock {
  static constexpr int32_t kNoFrame = -1;  // JNI took it, or bytecode that no Java compiler writes.

  Object* object;
  int32_t depth;  // As walk_java_frames() counts.
};

// Inside a pause. Newest first, and those of no frame last. An object is there once for each frame that has locked it.
std::vector<HeldLock> locks_held_by(Thread& thread);

}  // namespace dewar
