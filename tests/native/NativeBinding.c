// The native half of NativeBinding.java.
#include "observe.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

JNIEXPORT jint JNI_OnLoad(JavaVM* vm, void* reserved) {
  JNIEnv* env = NULL;
  SHOW((*vm)->GetEnv(vm, (void**)&env, JNI_VERSION_1_8));
  say_object(env, "seen from JNI_OnLoad", JNI(FindClass, "NativeBinding$Loaded"));
  return JNI_VERSION_1_8;
}

JNIEXPORT jint Java_NativeBinding_overloaded__I(JNIEnv* env, jclass test, jint value) { return value + 1; }
JNIEXPORT jint Java_NativeBinding_overloaded___3Ljava_lang_String_2J(JNIEnv* env, jclass test, jarray values,
                                                                     jlong extra) {
  return JNI(GetArrayLength, values) + (jint)extra;
}
JNIEXPORT jint Java_NativeBinding_odd_1n_000e4me_00024(JNIEnv* env, jclass test) { return 42; }

static jint one(JNIEnv* env, jclass test) { return 1; }
static jint two(JNIEnv* env, jclass test) { return 2; }
JNIEXPORT void Java_NativeBinding_register(JNIEnv* env, jclass test, jclass holder, jint result) {
  const JNINativeMethod not_native = {"main", "([Ljava/lang/String;)V", (void*)one};
  THROWS(JNI(RegisterNatives, test, &not_native, 1));
  const JNINativeMethod method = {"registered", "()I", (void*)(result == 1 ? one : two)};
  SHOW(JNI(RegisterNatives, holder, &method, 1));
}
JNIEXPORT void Java_NativeBinding_unregister(JNIEnv* env, jclass test) { SHOW(JNI(UnregisterNatives, test)); }

// These leave bits set above the result, as the calling convention allows.
JNIEXPORT jlong Java_NativeBinding_narrowBoolean(JNIEnv* env, jclass test, jlong bits) { return bits; }
JNIEXPORT jlong Java_NativeBinding_narrowByte(JNIEnv* env, jclass test, jlong bits) { return bits; }
JNIEXPORT jlong Java_NativeBinding_narrowChar(JNIEnv* env, jclass test, jlong bits) { return bits; }
JNIEXPORT jlong Java_NativeBinding_narrowShort(JNIEnv* env, jclass test, jlong bits) { return bits; }

JNIEXPORT jfloat Java_NativeBinding_registersOnly(JNIEnv* env, jclass test, jbyte b, jfloat f, jchar c, jdouble d,
                                                  jshort s, jboolean z) {
  return (jfloat)(b + (2.0 * f) + (3 * c) + (4 * d) + (5 * s) + (6 * z));
}

JNIEXPORT jobject Java_NativeBinding_fewOnStack(JNIEnv* env, jobject self, jint a, jint b, jint c, jint d, jobject none,
                                                jobject last) {
  SAY("%d %d %d %d %d", a, b, c, d, none == NULL);
  collect_garbage(env);
  say_object(env, "receiver", JNI(GetObjectClass, self));
  return last;
}

JNIEXPORT jdouble Java_NativeBinding_manyOnStack(JNIEnv* env, jclass test, jint i0, jdouble d0, jlong i1, jfloat d1,
                                                 jint i2, jdouble d2, jint i3, jdouble d3, jint i4, jdouble d4, jint i5,
                                                 jdouble d5, jint i6, jdouble d6, jbyte i7, jdouble d7, jint i8,
                                                 jfloat d8, jlong i9, jdouble d9, jarray last) {
  const double values[] = {i0, d0, (double)i1, d1, i2,         d2, i3,
                           d3, i4, d4,         i5, d5,         i6, d6,
                           i7, d7, i8,         d8, (double)i9, d9, JNI(GetArrayLength, last)};
  double weighted = 0;
  for (int index = 0; index < 21; ++index) weighted += (index + 1) * values[index];
  return weighted;
}

JNIEXPORT jboolean Java_NativeBinding_holdsLock(JNIEnv* env, jobject self) {
  jclass thread = JNI(FindClass, "java/lang/Thread");
  jmethodID holds_lock = JNI(GetStaticMethodID, thread, "holdsLock", "(Ljava/lang/Object;)Z");
  return JNI(CallStaticBooleanMethod, thread, holds_lock, self);
}

JNIEXPORT jobject Java_NativeBinding_throwing(JNIEnv* env, jclass test) {
  JNI(ThrowNew, JNI(FindClass, "java/lang/IllegalStateException"), "from C");
  return test;
}
