// Creates a VM, attaches threads to it and destroys it.
#include <pthread.h>
#include <stdlib.h>

#include "observe.h"

static JavaVM* vm;

static void call(JNIEnv* env, const char* name) {
  jclass embedded = JNI(FindClass, "Embedded");
  JNI(CallStaticVoidMethod, embedded, JNI(GetStaticMethodID, embedded, name, "()V"));
}

static jint detach(JNIEnv* env, jclass embedded) {
  (void)env;
  (void)embedded;
  return (*vm)->DetachCurrentThread(vm);
}

static void* visit(void* group) {
  JNIEnv* env = NULL;
  JNIEnv* again = NULL;
  SHOW((*vm)->GetEnv(vm, (void**)&env, JNI_VERSION_1_8));
  SHOW((*vm)->AttachCurrentThread(vm, (void**)&env, NULL));
  SHOW((*vm)->AttachCurrentThreadAsDaemon(vm, (void**)&again, NULL));
  SHOW(env == again);
  call(env, "describeThread");
  SHOW((*vm)->DetachCurrentThread(vm));
  SHOW((*vm)->DetachCurrentThread(vm));

  JavaVMAttachArgs details = {JNI_VERSION_1_8, "visitor", group};
  SHOW((*vm)->AttachCurrentThreadAsDaemon(vm, (void**)&env, &details));
  call(env, "describeThread");
  JNI(MonitorEnter, group);  // Detaching releases it.
  SHOW((*vm)->DetachCurrentThread(vm));
  return NULL;
}

static jobject new_group(JNIEnv* env) {
  jclass klass = JNI(FindClass, "java/lang/ThreadGroup");
  jmethodID constructor = JNI(GetMethodID, klass, "<init>", "(Ljava/lang/String;)V");
  return JNI(NewGlobalRef, JNI(NewObject, klass, constructor, JNI(NewStringUTF, "visitors")));
}

static jsize created_count(void) {
  JavaVM* found = NULL;
  jsize count = -1;
  JNI_GetCreatedJavaVMs(&found, 1, &count);
  return count == 1 && found != vm ? -1 : count;
}

int main(int count, char** words) {
  JavaVMOption* options = calloc(count, sizeof(JavaVMOption));
  for (int index = 1; index < count; ++index) options[index - 1].optionString = words[index];
  options[count - 1].optionString = "-Xunheard-of";
  JavaVMInitArgs arguments = {JNI_VERSION_1_8, count, options, JNI_TRUE};
  JNIEnv* env = NULL;
  SHOW(JNI_GetDefaultJavaVMInitArgs(&arguments));
  SHOW(created_count());
  SHOW(JNI_CreateJavaVM(&vm, (void**)&env, &arguments));
  SHOW(created_count());

  JavaVM* other = NULL;
  void* unused = NULL;
  SHOW(JNI_CreateJavaVM(&other, &unused, &arguments));
  free(options);
  SHOW(JNI(GetJavaVM, &other));
  SHOW(other == vm);
  SHOW((*vm)->GetEnv(vm, &unused, 0x00990000));
  call(env, "describeThread");

  const JNINativeMethod method = {"detach", "()I", (void*)detach};
  JNI(RegisterNatives, JNI(FindClass, "Embedded"), &method, 1);
  call(env, "tryToDetach");

  jobject group = new_group(env);
  pthread_t visitor;
  pthread_create(&visitor, NULL, visit, group);
  pthread_join(visitor, NULL);
  SHOW(JNI(MonitorEnter, group));
  SHOW(JNI(MonitorExit, group));

  call(env, "leaveWorkBehind");
  const jint detached = (*vm)->DetachCurrentThread(vm);
  SHOW((*vm)->DestroyJavaVM(vm));
  SHOW(detached);
  SHOW(created_count());
  return 0;
}
