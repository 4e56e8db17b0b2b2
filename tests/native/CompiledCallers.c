// The native methods of CompiledCallers.java.
#include <jni.h>

static void call_meanwhile(JNIEnv* env, jclass callers) {
  (*env)->CallStaticVoidMethod(env, callers, (*env)->GetStaticMethodID(env, callers, "meanwhile", "()V"));
}

JNIEXPORT jobject JNICALL Java_CompiledCallers_second(JNIEnv* env, jclass callers, jobject first, jobject second) {
  call_meanwhile(env, callers);
  return first == NULL ? second : NULL;
}

JNIEXPORT jobject JNICALL Java_CompiledCallers_last(JNIEnv* env, jobject self, jobject a, jlong b, jdouble c, jobject d,
                                                    jint e, jobject f, jfloat g, jobject h, jobject i) {
  call_meanwhile(env, (*env)->GetObjectClass(env, self));
  if ((*env)->ExceptionCheck(env)) return NULL;
  const jint lengths =
      (*env)->GetStringLength(env, a) + (*env)->GetStringLength(env, f) + (*env)->GetStringLength(env, h);
  return lengths == 3 && b == 1 && c == 2 && d == NULL && e == 3 && g == 4 ? i : NULL;
}

JNIEXPORT jdouble JNICALL Java_CompiledCallers_weigh(JNIEnv* env, jclass callers, jfloat first, jdouble second,
                                                     jfloat third) {
  (void)env;
  (void)callers;
  return first + (10 * second) + (100 * third);
}

JNIEXPORT jfloat JNICALL Java_CompiledCallers_mix(JNIEnv* env, jobject self, jlong count, jdouble factor,
                                                  jobject absent, jbyte sign, jfloat offset) {
  (void)env;
  return self != NULL && absent == NULL ? (jfloat)((jdouble)(count * sign) * factor) + offset : 0;
}

// Any byte but 0 is true, whatever lies above it.
JNIEXPORT jint JNICALL Java_CompiledCallers_lowByte(JNIEnv* env, jclass callers, jint value) {
  (void)env;
  (void)callers;
  return value;
}

JNIEXPORT jobject JNICALL Java_CompiledCallers_weakly(JNIEnv* env, jclass callers, jobject object) {
  static jweak last = NULL;
  (void)callers;
  if (last != NULL) (*env)->DeleteWeakGlobalRef(env, last);
  last = (*env)->NewWeakGlobalRef(env, object);
  return last;
}

JNIEXPORT jint JNICALL Java_CompiledCallers_rebound(JNIEnv* env, jclass callers) {
  (void)env;
  (void)callers;
  return 1;
}

static jint other(JNIEnv* env, jclass callers) { return 1000 * Java_CompiledCallers_rebound(env, callers); }

JNIEXPORT void JNICALL Java_CompiledCallers_rebind(JNIEnv* env, jclass callers, jboolean to_other) {
  const JNINativeMethod method = {"rebound", "()I", (void*)other};
  to_other ? (*env)->RegisterNatives(env, callers, &method, 1) : (*env)->UnregisterNatives(env, callers);
}
