// How native code holds objects: what JNI and compiled calls of native methods must agree on.
#pragma once

#include "gc/access.h"
#include "runtime/threads/thread.h"

namespace dewar {

// A handle is the address of a slot that holds the object; its low two bits tell local, global and weak apart.
inline constexpr uintptr_t kGlobalHandle = 1, kWeakHandle = 2, kHandleKindMask = 3;
inline Object* object_of_handle(uintptr_t handle) {
  if (handle == 0) return nullptr;
  Object* object = *pointer_to<Object*>(handle & ~kHandleKindMask);
  return (handle & kWeakHandle) != 0 ? strengthen(object) : object;
}

// The innermost frame of local references; it lies in Thread::jni_state. A call into native code starts one that is
// empty: all is zero but `frame_base`.
struct JniState {
  Object** frame_base;
  Object** free_slot;       // Deleted slots of this frame, each holding the next one's address with the low bit set.
  uint32_t pushed_frames;   // By PushLocalFrame, since the native method began.
  uint32_t critical_depth;  // See jdk/jni/arrays.cpp.
};
static_assert(sizeof(JniState) <= sizeof(Thread::jni_state));
inline JniState& jni_state_of(Thread& thread) { return *reinterpret_cast<JniState*>(thread.jni_state); }

}  // namespace dewar
