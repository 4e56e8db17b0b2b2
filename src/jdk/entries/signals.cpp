// The natives of jdk.internal.misc.Signal.
#include "runtime/threads/signals.h"

#include "jdk/entry.h"

namespace dewar {

JVM_EXPORT void* JVM_RegisterSignal(jint signal, void* handler) {
  return reinterpret_cast<void*>(register_signal_handler(signal, reinterpret_cast<intptr_t>(handler)));
}

JVM_EXPORT jboolean JVM_RaiseSignal(jint signal) { return raise_signal(signal) ? JNI_TRUE : JNI_FALSE; }

JVM_EXPORT jint JVM_FindSignal(const char* name) { return find_signal(name); }

}  // namespace dewar
