// The native methods of Prefixes.java, under the names that they had before they were wrapped.
#include <jvmti.h>

JNIEXPORT jint JNICALL Java_Prefixes_named(JNIEnv* env, jclass owner, jint value) {
  return env != NULL && owner != NULL ? value + 1 : 0;
}

JNIEXPORT jint JNICALL Java_Prefixes_unwrapped(JNIEnv* env, jclass owner, jint value) {
  return Java_Prefixes_named(env, owner, value);
}

JNIEXPORT jboolean JNICALL Java_Prefixes_register(JNIEnv* env, jclass owner) {
  const JNINativeMethod method = {"registered", "(I)I", (void*)Java_Prefixes_named};
  return (*env)->RegisterNatives(env, owner, &method, 1) == JNI_OK;
}

JNIEXPORT jboolean JNICALL Java_Prefixes_setPrefixes(JNIEnv* env, jclass owner) {
  (void)owner;
  JavaVM* vm = NULL;
  jvmtiEnv* tool = NULL;
  static const jvmtiCapabilities wanted = {.can_set_native_method_prefix = 1};
  char* prefixes[] = {"inner_", "outer_"};
  return (*env)->GetJavaVM(env, &vm) == JNI_OK && (*vm)->GetEnv(vm, (void**)&tool, JVMTI_VERSION_1_2) == JNI_OK &&
         (*tool)->SetNativeMethodPrefixes(tool, 2, prefixes) == JVMTI_ERROR_MUST_POSSESS_CAPABILITY &&
         (*tool)->AddCapabilities(tool, &wanted) == JVMTI_ERROR_NONE &&
         (*tool)->SetNativeMethodPrefixes(tool, 2, prefixes) == JVMTI_ERROR_NONE;
}
