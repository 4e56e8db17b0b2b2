// Printing for the native tests. Each line is flushed, so it keeps its place among those that Java prints.
#pragma once

#include <jni.h>
#include <stdio.h>

#define JNI(function, ...) (*env)->function(env, __VA_ARGS__)
#define JNI0(function) (*env)->function(env)
#define SAY(...) (printf(__VA_ARGS__), putchar('\n'), fflush(stdout))
#define SHOW(expression) SAY("%s = %.17g", #expression, (double)(expression))
// Runs the call, then prints and clears what it threw.
#define THROWS(call) ((void)(call), say_exception(env, #call))

static inline void say_object(JNIEnv* env, const char* label, jobject object) {
  jclass string = JNI(FindClass, "java/lang/String");
  jmethodID value_of = JNI(GetStaticMethodID, string, "valueOf", "(Ljava/lang/Object;)Ljava/lang/String;");
  jstring text = JNI(CallStaticObjectMethod, string, value_of, object);
  const char* characters = JNI(GetStringUTFChars, text, NULL);
  SAY("%s: %s", label, characters);
  JNI(ReleaseStringUTFChars, text, characters);
}

static inline void say_exception(JNIEnv* env, const char* label) {
  jthrowable thrown = JNI0(ExceptionOccurred);
  JNI0(ExceptionClear);
  say_object(env, label, thrown != NULL ? JNI(GetObjectClass, thrown) : NULL);
}

static inline void collect_garbage(JNIEnv* env) {
  jclass system = JNI(FindClass, "java/lang/System");
  JNI(CallStaticVoidMethod, system, JNI(GetStaticMethodID, system, "gc", "()V"));
}
