// The natives of java.lang.ref, and String.intern(), whose table is weak too.
#include "gc/access.h"
#include "jdk/builtin.h"
#include "jdk/entry.h"
#include "runtime/objects/strings.h"
#include "runtime/threads/threads.h"

namespace dewar {
namespace {

bool refers_to(Thread& /*thread*/, Object* reference, Object* object) {
  return get_reference(reference, KnownField::Reference_referent) == object;
}

void clear_referent(Thread& /*thread*/, Object* reference) {
  set_reference(reference, KnownField::Reference_referent, nullptr);
}

Object* intern_string(Thread& /*thread*/, Object* string) { return string != nullptr ? intern(string) : nullptr; }

constexpr Builtin kBuiltins[] = {
    {"java/lang/ref/Reference", "refersTo0", "(Ljava/lang/Object;)Z", leaf<refers_to>},
    {"java/lang/ref/Reference", "clear0", "()V", leaf<clear_referent>},
    {"java/lang/ref/PhantomReference", "refersTo0", "(Ljava/lang/Object;)Z", leaf<refers_to>},
    {"java/lang/String", "intern", "()Ljava/lang/String;", leaf<intern_string>},
};

}  // namespace

void register_reference_builtins() { register_builtins(kBuiltins); }

JVM_EXPORT jobject JVM_GetAndClearReferencePendingList(JNIEnv* env) {
  return in_vm(env, [](Thread&) { return heap::take_pending_references(); });
}

JVM_EXPORT jboolean JVM_HasReferencePendingList(JNIEnv* env) {
  return in_vm(env, [](Thread&) { return heap::has_pending_references(); });
}

JVM_EXPORT void JVM_WaitForReferencePendingList(JNIEnv* env) {
  in_vm(env, [](Thread& thread) { wait_for_pending_references(thread); });
}

JVM_EXPORT jboolean JVM_ReferenceRefersTo(JNIEnv* env, jobject reference, jobject object) {
  return in_vm(env, [&](Thread& thread) { return refers_to(thread, object_of(reference), object_of(object)); });
}

JVM_EXPORT jboolean JVM_PhantomReferenceRefersTo(JNIEnv* env, jobject reference, jobject object) {
  return JVM_ReferenceRefersTo(env, reference, object);
}

JVM_EXPORT void JVM_ReferenceClear(JNIEnv* env, jobject reference) {
  in_vm(env, [&](Thread& thread) { clear_referent(thread, object_of(reference)); });
}

JVM_EXPORT jobject JVM_InternString(JNIEnv* env, jstring string) {
  return in_vm(env, [&](Thread& thread) { return intern_string(thread, object_of(string)); });
}

}  // namespace dewar
