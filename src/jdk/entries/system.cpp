// Entry points for clocks, the machine, the end of the process, and the basic operations on objects.
#include "base/system.h"

#include "base/options.h"
#include "jdk/boot/process.h"
#include "jdk/boot/snapshot.h"
#include "jdk/jni/functions.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/strings.h"
#include "runtime/threads/monitors.h"
#include "services/counters/counters.h"
#include "services/published_files.h"

namespace dewar {

JVM_EXPORT jlong JVM_CurrentTimeMillis(JNIEnv* /*env*/, jclass /*system*/) {
  return wall_clock_nanoseconds() / 1'000'000;
}
JVM_EXPORT jlong JVM_NanoTime(JNIEnv* /*env*/, jclass /*system*/) { return monotonic_nanoseconds(); }

// Nanoseconds since that second; -1 if it is 2^32 seconds or more away.
JVM_EXPORT jlong JVM_GetNanoTimeAdjustment(JNIEnv* /*env*/, jclass /*vm*/, jlong offset_seconds) {
  constexpr int64_t kSecond = 1'000'000'000;
  constexpr int64_t kReach = int64_t{1} << 32;
  const int64_t now = wall_clock_nanoseconds();
  const int64_t seconds = now / kSecond;
  if (offset_seconds <= seconds - kReach || offset_seconds >= seconds + kReach) return -1;
  return ((seconds - offset_seconds) * kSecond) + (now % kSecond);
}

JVM_EXPORT jint JVM_ActiveProcessorCount() { return available_processors(); }
JVM_EXPORT jboolean JVM_IsUseContainerSupport() { return options.UseContainerSupport ? JNI_TRUE : JNI_FALSE; }
JVM_EXPORT jboolean JVM_SupportsCX8() {
  return __atomic_always_lock_free(sizeof(jlong), nullptr) ? JNI_TRUE : JNI_FALSE;
}
JVM_EXPORT jboolean JVM_IsSupportedJNIVersion(jint version) {
  return jni::is_supported_version(version) ? JNI_TRUE : JNI_FALSE;
}

// The revision of jvm.h in OpenJDK 17.
JVM_EXPORT jint JVM_GetInterfaceVersion() { return 6; }

// Linux paths need no conversion.
JVM_EXPORT char* JVM_NativePath(char* path) { return path; }

// A tool is about to look for VMs. Publishing first lets it find itself, and sweeps away the files of dead ones.
JVM_EXPORT jobject JVM_GetTemporaryDirectory(JNIEnv* env) {
  return in_vm(env, [](Thread& thread) {
    publish_counters(thread);
    return new_string(thread, kToolFolder);
  });
}

// A notice ahead of the shutdown hooks.
JVM_EXPORT void JVM_BeforeHalt() {
  if (options.RecordUsage.empty()) return;
  const RunningRegion running(*Thread::current());
  record_usage();
}

JVM_EXPORT void JVM_Halt(jint status) {
  Thread& thread = *Thread::current();
  thread.become_running();
  halt(thread, status);
}

JVM_EXPORT jint JVM_IHashCode(JNIEnv* env, jobject handle) {
  return in_vm(env, [&](Thread& thread) {
    Object* object = object_of(handle);
    return object != nullptr ? identity_hash(thread, object) : 0;
  });
}

JVM_EXPORT jobject JVM_Clone(JNIEnv* env, jobject original) {
  return in_vm(env, [&](Thread& thread) { return clone_object(thread, object_of(original)); });
}

JVM_EXPORT void JVM_ArrayCopy(JNIEnv* env, jclass /*system*/, jobject from, jint from_index, jobject to, jint to_index,
                              jint count) {
  in_vm(env, [&](Thread& thread) {
    return copy_array(thread, object_of(from), from_index, object_of(to), to_index, count);
  });
}

}  // namespace dewar
