// The native methods of Operations.java.
#include <jni.h>

static jfieldID value_field;
static jmethodID plus_method;

JNIEXPORT jint JNI_OnLoad(JavaVM* vm, void*) {
  JNIEnv* env;
  (*vm)->GetEnv(vm, (void**)&env, JNI_VERSION_10);
  jclass operations = (*env)->FindClass(env, "Operations");
  value_field = (*env)->GetFieldID(env, operations, "value", "I");
  plus_method = (*env)->GetMethodID(env, operations, "plus", "(I)I");
  return JNI_VERSION_10;
}

JNIEXPORT jint Java_Operations_add(JNIEnv*, jclass, jint left, jint right) { return left + right; }

JNIEXPORT jdouble Java_Operations_scale(JNIEnv*, jclass, jlong count, jdouble factor, jobject) {
  return count * factor;
}

JNIEXPORT jobject Java_Operations_same(JNIEnv*, jobject, jobject object) { return object; }

JNIEXPORT jint Java_Operations_readValue(JNIEnv* env, jobject self) {
  return (*env)->GetIntField(env, self, value_field);
}

JNIEXPORT jint Java_Operations_callPlus(JNIEnv* env, jobject self, jint other) {
  return (*env)->CallIntMethod(env, self, plus_method, other);
}

JNIEXPORT jint Java_Operations_firstOf(JNIEnv* env, jclass, jintArray array) {
  jint* elements = (*env)->GetPrimitiveArrayCritical(env, array, NULL);
  const jint first = elements[0];
  (*env)->ReleasePrimitiveArrayCritical(env, array, elements, JNI_ABORT);
  return first;
}

JNIEXPORT jstring Java_Operations_makeString(JNIEnv* env, jclass) {
  return (*env)->NewStringUTF(env, "a short string");
}
