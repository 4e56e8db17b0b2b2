// A native agent, which launcher/agents.py loads. It prints each event with its phase. Its option is a jar for the
// class path; with none, it makes requests that must be refused.
#include <jvmti.h>
#include <string.h>

#include "observe.h"

#pragma clang diagnostic ignored "-Wc23-extensions"  // Parameters with no names.

static jvmtiEnv* tool;
static jboolean misbehaves;

static int phase(void) {
  jvmtiPhase now = 0;
  (*tool)->GetPhase(tool, &now);
  return now;
}

static void on_start(jvmtiEnv*, JNIEnv*) { SAY("start: phase %d", phase()); }
static void on_death(jvmtiEnv*, JNIEnv*) { SAY("death: phase %d", phase()); }

static void on_init(jvmtiEnv*, JNIEnv* env, jthread) {
  SAY("init: phase %d", phase());
  if (!misbehaves) return;
  jint count = 0;
  jobject* objects = NULL;
  SAY("a string as a loader: %d", (*tool)->GetClassLoaderClasses(tool, JNI(NewStringUTF, ""), &count, &objects));
  SAY("GetAllThreads: %d", (*tool)->GetAllThreads(tool, &count, &objects));
}

static void on_class(jvmtiEnv*, JNIEnv*, jclass, jobject, const char* name, jobject, jint, const unsigned char*, jint*,
                     unsigned char**) {
  if (name != NULL && strcmp(name, "Hot") == 0) SAY("hook for %s: phase %d", name, phase());
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM* vm, char* options, void*) {
  if ((*vm)->GetEnv(vm, (void**)&tool, JVMTI_VERSION_1_2) != JNI_OK) return JNI_ERR;
  misbehaves = options == NULL;
  SAY("load: phase %d, %d", phase(), misbehaves ? 0 : (*tool)->AddToSystemClassLoaderSearch(tool, options));
  const jvmtiEventCallbacks callbacks = {
      .VMStart = on_start, .VMInit = on_init, .VMDeath = on_death, .ClassFileLoadHook = on_class};
  const jvmtiEvent events[] = {JVMTI_EVENT_VM_START, JVMTI_EVENT_VM_INIT, JVMTI_EVENT_VM_DEATH,
                               JVMTI_EVENT_CLASS_FILE_LOAD_HOOK};
  for (size_t index = 0; index < sizeof events / sizeof *events; ++index) {
    if ((*tool)->SetEventNotificationMode(tool, JVMTI_ENABLE, events[index], NULL) != JVMTI_ERROR_NONE) return JNI_ERR;
  }
  return (jint)(*tool)->SetEventCallbacks(tool, &callbacks, sizeof callbacks);
}

JNIEXPORT void JNICALL Agent_OnUnload(JavaVM*) { SAY("unload: phase %d", phase()); }
