// The native half of Functions.java.
#include <stdarg.h>
#include <string.h>

#include "observe.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

JNIEXPORT void Java_Functions_classes(JNIEnv* env, jclass test, jbyteArray file, jobject loader) {
  SHOW(JNI0(GetVersion));
  jclass lazy = JNI(FindClass, "Functions$Lazy");
  jclass list = JNI(FindClass, "java/util/List");
  jclass array_list = JNI(FindClass, "java/util/ArrayList");
  jclass grid = JNI(FindClass, "[[Ljava/lang/String;");
  say_object(env, "superclass", JNI(GetSuperclass, array_list));
  say_object(env, "of an interface", JNI(GetSuperclass, list));
  say_object(env, "of an array", JNI(GetSuperclass, grid));
  say_object(env, "module", JNI(GetModule, list));
  SHOW(JNI(IsAssignableFrom, array_list, list));
  SHOW(JNI(IsAssignableFrom, list, array_list));
  SHOW(JNI(IsInstanceOf, NULL, list));
  SHOW(JNI(IsInstanceOf, lazy, list));
  THROWS(JNI(FindClass, "java.lang.String"));
  THROWS(JNI(FindClass, "Absent"));
  THROWS(JNI(GetModule, NULL));
  THROWS(JNI(GetMethodID, list, "hashCode", "()I"));
  THROWS(JNI(GetMethodID, array_list, "stream", "()Ljava/util/stream/Stream;"));
  THROWS(JNI(GetMethodID, grid, "toString", "()Ljava/lang/String;"));
  THROWS(JNI(GetMethodID, list, "size", ""));
  THROWS(JNI(GetMethodID, list, "<init>", "()V"));
  THROWS(JNI(GetStaticMethodID, list, "size", "()I"));
  THROWS(JNI(GetStaticFieldID, array_list, "size", "I"));
  THROWS(JNI(GetFieldID, array_list, "modCount", "I"));
  THROWS(JNI(GetFieldID, array_list, "size", "J"));

  jmethodID size = JNI(GetMethodID, list, "size", "()I");
  jobject method = JNI(ToReflectedMethod, list, size, JNI_FALSE);
  say_object(env, "method", method);
  SHOW(JNI(FromReflectedMethod, method) == size);
  jfieldID count = JNI(GetFieldID, array_list, "size", "I");
  jobject field = JNI(ToReflectedField, array_list, count, JNI_FALSE);
  say_object(env, "field", field);
  SHOW(JNI(FromReflectedField, field) == count);

  jbyte* bytes = JNI(GetByteArrayElements, file, NULL);
  const jsize length = JNI(GetArrayLength, file);
  THROWS(JNI(DefineClass, "Other", loader, bytes, length));
  THROWS(JNI(DefineClass, NULL, loader, bytes, 20));
  jclass defined = JNI(DefineClass, NULL, loader, bytes, length);
  say_object(env, "defined", defined);
  SHOW(JNI(IsSameObject, defined, JNI(FindClass, "Functions$Point")));
  JNI(ReleaseByteArrayElements, file, bytes, JNI_ABORT);
}

static jobject new_with_list(JNIEnv* env, jclass klass, jmethodID constructor, ...) {
  va_list list;
  va_start(list, constructor);
  jobject object = JNI(NewObjectV, klass, constructor, list);
  va_end(list);
  return object;
}

JNIEXPORT void Java_Functions_objects(JNIEnv* env, jclass test) {
  jclass point = JNI(FindClass, "Functions$Point");
  jmethodID constructor = JNI(GetMethodID, point, "<init>", "(I)V");
  const jvalue values[] = {{.i = 2}};
  say_object(env, "blank", JNI(AllocObject, point));
  say_object(env, "variadic", JNI(NewObject, point, constructor, 1));
  say_object(env, "array", JNI(NewObjectA, point, constructor, values));
  say_object(env, "list", new_with_list(env, point, constructor, 3));
  THROWS(JNI(AllocObject, JNI(FindClass, "java/lang/Number")));
  THROWS(JNI(AllocObject, JNI(FindClass, "[I")));
  jclass list = JNI(FindClass, "java/util/ArrayList");
  THROWS(JNI(NewObject, list, JNI(GetMethodID, list, "<init>", "(I)V"), -1));
}

JNIEXPORT void Java_Functions_references(JNIEnv* env, jclass test) {
  jobject local = JNI(NewStringUTF, "kept");
  jobject global = JNI(NewGlobalRef, local);
  jweak weak = JNI(NewWeakGlobalRef, local);
  SHOW(JNI(GetObjectRefType, local));
  SHOW(JNI(GetObjectRefType, test));
  SHOW(JNI(GetObjectRefType, global));
  SHOW(JNI(GetObjectRefType, weak));
  SHOW(JNI(GetObjectRefType, NULL));
  JNI(DeleteLocalRef, local);
  collect_garbage(env);
  SHOW(JNI(IsSameObject, weak, global));
  JNI(DeleteGlobalRef, global);
  collect_garbage(env);
  SHOW(JNI(IsSameObject, weak, NULL));
  SHOW(JNI(NewLocalRef, weak) == NULL);
  SHOW(JNI(NewGlobalRef, weak) == NULL);
  JNI(DeleteWeakGlobalRef, weak);

  // Always deleting the older of two must not use up the slots.
  jobject older = JNI(NewStringUTF, "relayed");
  for (int round = 0; round < 3000000; ++round) {
    jobject newer = JNI(NewLocalRef, older);
    JNI(DeleteLocalRef, older);
    older = newer;
  }

  SHOW(JNI(EnsureLocalCapacity, 1000));
  SHOW(JNI(EnsureLocalCapacity, -1));
  SHOW(JNI(PushLocalFrame, 4));
  jobject inner = JNI(NewStringUTF, "inner");
  SHOW(JNI(PushLocalFrame, 4));
  jweak dropped = JNI(NewWeakGlobalRef, JNI(NewStringUTF, "dropped"));
  collect_garbage(env);
  SHOW(JNI(IsSameObject, dropped, NULL));
  SHOW(JNI(PopLocalFrame, NULL) == NULL);
  inner = JNI(PopLocalFrame, inner);
  collect_garbage(env);
  SHOW(JNI(IsSameObject, dropped, NULL));
  say_object(env, "popped", inner);
  say_object(env, "outer", older);
}

JNIEXPORT void Java_Functions_exceptions(JNIEnv* env, jclass test) {
  jclass error = JNI(FindClass, "java/lang/Error");
  jstring text = JNI(NewStringUTF, "text");
  const char* characters = JNI(GetStringUTFChars, text, NULL);
  JNI(MonitorEnter, test);
  SHOW(JNI0(ExceptionCheck));
  SHOW(JNI(ThrowNew, error, "first"));

  JNI(ReleaseStringUTFChars, text, characters);
  JNI(DeleteLocalRef, text);
  SHOW(JNI(MonitorExit, test));
  JNI(PushLocalFrame, 1);
  JNI(PopLocalFrame, NULL);
  SHOW(JNI0(ExceptionCheck));

  jthrowable thrown = JNI0(ExceptionOccurred);
  JNI0(ExceptionClear);
  say_object(env, "thrown", thrown);
  THROWS(JNI(Throw, thrown));
  JNI(ThrowNew, error, NULL);
  JNI0(ExceptionDescribe);
  SHOW(JNI0(ExceptionCheck));
}

JNIEXPORT void Java_Functions_strings(JNIEnv* env, jclass test) {
  const jchar units[] = {'a', 0, 0xe9, 0x20ac, 0xd83d, 0xde00};
  for (jsize length = 0; length <= 6; length += 3) {
    jstring string = JNI(NewString, units, length);
    SHOW(JNI(GetStringLength, string));
    SHOW(JNI(GetStringUTFLength, string));
    const char* text = JNI(GetStringUTFChars, string, NULL);
    SHOW(strlen(text));
    jstring again = JNI(NewStringUTF, text);
    JNI(ReleaseStringUTFChars, string, text);
    const jchar* copy = JNI(GetStringChars, again, NULL);
    SHOW(memcmp(copy, units, length * sizeof(jchar)));
    JNI(ReleaseStringChars, again, copy);
    copy = JNI(GetStringCritical, string, NULL);
    const int difference = memcmp(copy, units, length * sizeof(jchar));
    JNI(ReleaseStringCritical, string, copy);
    SHOW(difference);
  }
  jstring string = JNI(NewString, units, 6);
  jchar region[2];
  JNI(GetStringRegion, string, 2, 2, region);
  SAY("%x %x", region[0], region[1]);
  char text[8] = "-------";
  JNI(GetStringUTFRegion, string, 1, 2, text);
  for (int index = 0; index < 6; ++index) SHOW(text[index]);
  THROWS(JNI(GetStringRegion, string, 5, 2, region));
  THROWS(JNI(GetStringUTFRegion, string, -1, 1, text));
  SHOW(JNI(NewStringUTF, NULL) == NULL);
}

JNIEXPORT void Java_Functions_arrays(JNIEnv* env, jclass test) {
  jobjectArray array = JNI(NewObjectArray, 2, JNI(FindClass, "java/lang/CharSequence"), JNI(NewStringUTF, "initial"));
  JNI(SetObjectArrayElement, array, 0, NULL);
  say_object(env, "first", JNI(GetObjectArrayElement, array, 0));
  say_object(env, "second", JNI(GetObjectArrayElement, array, 1));
  THROWS(JNI(GetObjectArrayElement, array, 2));
  THROWS(JNI(SetObjectArrayElement, array, -1, NULL));
  THROWS(JNI(SetObjectArrayElement, array, 0, test));
  THROWS(JNI(NewObjectArray, -1, test, NULL));
}

JNIEXPORT void Java_Functions_addInCriticalSection(JNIEnv* env, jclass test, jintArray to, jintArray from) {
  const jsize length = JNI(GetArrayLength, to);
  jint* sums = JNI(GetPrimitiveArrayCritical, to, NULL);
  jint* addends = JNI(GetPrimitiveArrayCritical, from, NULL);
  for (jsize index = 0; index < length; ++index) sums[index] += addends[index];
  JNI(ReleasePrimitiveArrayCritical, from, addends, JNI_ABORT);
  JNI(ReleasePrimitiveArrayCritical, to, sums, 0);
}

JNIEXPORT void Java_Functions_buffers(JNIEnv* env, jclass test, jobject heap_buffer) {
  static char memory[24];
  SHOW(JNI(GetDirectBufferAddress, heap_buffer) == NULL);
  SHOW(JNI(GetDirectBufferCapacity, heap_buffer));
  jobject buffer = JNI(NewDirectByteBuffer, memory, sizeof(memory));
  say_object(env, "buffer", buffer);
  SHOW(JNI(GetDirectBufferAddress, buffer) == memory);
  SHOW(JNI(GetDirectBufferCapacity, buffer));
  SHOW(JNI(GetDirectBufferCapacity, test));
}

JNIEXPORT void Java_Functions_monitors(JNIEnv* env, jclass test, jobject lock) {
  SHOW(JNI(MonitorEnter, lock));
  SHOW(JNI(MonitorEnter, test));
  SHOW(JNI(MonitorEnter, lock));
  collect_garbage(env);
  SHOW(JNI(MonitorExit, lock));
  SHOW(JNI(MonitorExit, lock));
  SHOW(JNI(MonitorExit, test));
  THROWS(JNI(MonitorExit, lock));
  THROWS(JNI(MonitorEnter, NULL));
}
