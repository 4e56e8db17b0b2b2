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
