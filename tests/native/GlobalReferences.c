// The native half of GlobalReferences.java.
#include "observe.h"

JNIEXPORT jlong Java_GlobalReferences_keep(JNIEnv* env, jclass test, jobject object) {
  (void)test;
  return (jlong)JNI(NewGlobalRef, object);
}

JNIEXPORT jobject Java_GlobalReferences_release(JNIEnv* env, jclass test, jlong handle) {
  (void)test;
  jobject object = JNI(NewLocalRef, (jobject)handle);
  JNI(DeleteGlobalRef, (jobject)handle);
  return object;
}
