// The invocation API's hooks, FatalError, and the program's own signal handlers. Each ending gets a process of its own.
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "observe.h"

static char printed[1 << 16];

static jint keep_text(FILE* stream, const char* format, va_list arguments) {
  (void)stream;
  const size_t used = strlen(printed);
  return vsnprintf(printed + used, sizeof printed - used, format, arguments);
}

static void on_exit_call(jint status) { SAY("exit hook: %d", status); }

static void on_abort(void) {
  SAY("abort hook, after the message: %d", strstr(printed, "FATAL ERROR in native method: out of luck") != NULL);
}

static void call_exit(JNIEnv* env) {
  jclass system = JNI(FindClass, "java/lang/System");
  JNI(CallStaticVoidMethod, system, JNI(GetStaticMethodID, system, "exit", "(I)V"), 5);
}

static void call_fatal_error(JNIEnv* env) { JNI(FatalError, "out of luck"); }

static void look_for_log(JNIEnv* env) {
  printed[0] = '\0';
  jclass system = JNI(FindClass, "java/lang/System");
  JNI(CallStaticVoidMethod, system, JNI(GetStaticMethodID, system, "gc", "()V"));
  SAY("the log went through the hook: %d", strstr(printed, "(System.gc())") != NULL);
}

static void on_fault(int signal) {
  SAY("the program's own handler: %d", signal);
  _exit(7);
}

static void* store_at(void* address) {
  *(volatile int*)address = 0;
  return NULL;
}

static void fault_outside_java(JNIEnv* env) {
  (void)env;
  pthread_t thread;
  pthread_create(&thread, NULL, store_at, NULL);
  pthread_join(thread, NULL);
}

static void call_abort(JNIEnv* env) {
  (void)env;
  abort();
}

static void run(void (*ending)(JNIEnv*), int count, char** words) {
  if (fork() != 0) {
    int status = 0;
    wait(&status);
    SAY("exit status %d, signal %d", WIFEXITED(status) ? WEXITSTATUS(status) : -1,
        WIFSIGNALED(status) ? WTERMSIG(status) : 0);
    return;
  }
  const struct rlimit no_core = {0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  JavaVMOption options[32] = {
      {"vfprintf", (void*)keep_text}, {"exit", (void*)on_exit_call}, {"abort", (void*)on_abort}, {"-Xlog:gc", NULL}};
  JavaVMInitArgs arguments = {JNI_VERSION_1_8, 4, options, JNI_FALSE};
  for (int index = 1; index < count; ++index) options[arguments.nOptions++].optionString = words[index];
  JavaVM* vm = NULL;
  JNIEnv* env = NULL;
  if (JNI_CreateJavaVM(&vm, (void**)&env, &arguments) == JNI_OK) ending(env);
  _exit(EXIT_FAILURE);
}

int main(int count, char** words) {
  run(call_exit, count, words);
  run(call_fatal_error, count, words);
  run(look_for_log, count, words);
  run(NULL, 3, (char*[]){NULL, "-Xshare:off", "-XX:MaxMetaspaceSize=8k"});  // It fails before there are exceptions.
  signal(SIGSEGV, on_fault);
  signal(SIGABRT, on_fault);
  run(fault_outside_java, count, words);
  run(call_abort, count, words);
  return 0;
}
