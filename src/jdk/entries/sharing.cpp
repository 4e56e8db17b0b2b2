// The class library's hooks for HotSpot's class-data sharing. This VM neither reads nor writes such an archive.
#include "jdk/entry.h"
#include "runtime/objects/exceptions.h"

namespace dewar {
namespace {

void refuse(JNIEnv* env, const char* entry_point = __builtin_FUNCTION()) {
  in_vm(env, [&](Thread& thread) {
    static_cast<void>(raise(thread, KnownClass::UnsupportedOperationException,
                            "{}: Dewar has no class-data sharing archive", entry_point));
  });
}

}  // namespace

JVM_EXPORT jboolean JVM_IsSharingEnabled(JNIEnv* /*env*/) { return JNI_FALSE; }
JVM_EXPORT jboolean JVM_IsCDSDumpingEnabled(JNIEnv* /*env*/) { return JNI_FALSE; }
JVM_EXPORT jboolean JVM_IsDumpingClassList(JNIEnv* /*env*/) { return JNI_FALSE; }
// Zero asks the library to choose its own seed.
JVM_EXPORT jlong JVM_GetRandomSeedForDumping() { return 0; }
// The class finds its archived fields null, and computes them.
JVM_EXPORT void JVM_InitializeFromArchive(JNIEnv* /*env*/, jclass /*klass*/) {}

// The library calls the rest only when one of the answers above is yes, or on a tool's request. Their other parameters
// are not declared.
JVM_EXPORT void JVM_DefineArchivedModules(JNIEnv* env) { refuse(env); }
JVM_EXPORT void JVM_LogLambdaFormInvoker(JNIEnv* env) { refuse(env); }
JVM_EXPORT void JVM_RegisterLambdaProxyClassForArchiving(JNIEnv* env) { refuse(env); }
JVM_EXPORT void JVM_DumpClassListToFile(JNIEnv* env) { refuse(env); }
JVM_EXPORT void JVM_DumpDynamicArchive(JNIEnv* env) { refuse(env); }
// Null is "not in the archive".
JVM_EXPORT jclass JVM_LookupLambdaProxyClassFromArchive(JNIEnv* /*env*/) { return nullptr; }

}  // namespace dewar
