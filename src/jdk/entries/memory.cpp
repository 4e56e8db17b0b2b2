// Runtime.gc() and the heap's sizes. The library passes these no JNIEnv.
#include "base/options.h"
#include "jdk/entry.h"

namespace dewar {
namespace {

// Running, so that no collection changes the figures half-way.
template <typename Measure>
jlong measure(const Measure& body) {
  return in_vm(env_of(*Thread::current()), [&](Thread&) { return static_cast<jlong>(body()); });
}

}  // namespace

JVM_EXPORT void JVM_GC() {
  if (options.DisableExplicitGC) return;
  in_vm(env_of(*Thread::current()), [](Thread& thread) {
    if (options.ExplicitGCInvokesConcurrent) return heap::collect_concurrently(thread, CollectionCause::Explicit);
    heap::collect_fully(thread, CollectionCause::Explicit);
  });
}

JVM_EXPORT jlong JVM_TotalMemory() { return measure(heap::committed_bytes); }

JVM_EXPORT jlong JVM_FreeMemory() {
  return measure([] {
    // Other threads allocate meanwhile; in this order the difference cannot be negative.
    const size_t used = heap::used_bytes();
    return heap::committed_bytes() - used;
  });
}

JVM_EXPORT jlong JVM_MaxMemory() { return static_cast<jlong>(heap::maximum_bytes()); }

JVM_EXPORT jlong JVM_MaxObjectInspectionAge() { return heap::nanoseconds_since_full_collection() / 1'000'000; }

}  // namespace dewar
