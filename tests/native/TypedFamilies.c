// The native half of TypedFamilies.java.
#include <stdarg.h>

#include "observe.h"

// Each form of call, with the one argument that follows `base`.
#define DEFINE_CALLS(Type, type, member, descriptor, report)                                         \
  static void call_##Type(JNIEnv* env, jobject object, jclass base, type value, jclass klass, ...) { \
    jmethodID echo = JNI(GetMethodID, base, "echo", "(" descriptor ")" descriptor);                  \
    jmethodID same = JNI(GetStaticMethodID, klass, "same", "(" descriptor ")" descriptor);           \
    const jvalue values[] = {{.member = value}};                                                     \
    va_list list;                                                                                    \
    report(JNI(Call##Type##Method, object, echo, value));                                            \
    report(JNI(Call##Type##MethodA, object, echo, values));                                          \
    WITH_LIST(report(JNI(Call##Type##MethodV, object, echo, list)));                                 \
    report(JNI(CallNonvirtual##Type##Method, object, base, echo, value));                            \
    report(JNI(CallNonvirtual##Type##MethodA, object, base, echo, values));                          \
    WITH_LIST(report(JNI(CallNonvirtual##Type##MethodV, object, base, echo, list)));                 \
    report(JNI(CallStatic##Type##Method, klass, same, value));                                       \
    report(JNI(CallStatic##Type##MethodA, klass, same, values));                                     \
    WITH_LIST(report(JNI(CallStatic##Type##MethodV, klass, same, list)));                            \
  }
#define WITH_LIST(statement) \
  va_start(list, klass);     \
  statement;                 \
  va_end(list)
#define SHOW_OBJECT(expression) say_object(env, #expression, expression)

#define FIELDS(Type, name, descriptor, value, report)                           \
  do {                                                                          \
    jfieldID field = JNI(GetFieldID, klass, #name "Field", descriptor);         \
    jfieldID shared = JNI(GetStaticFieldID, klass, #name "Static", descriptor); \
    report(JNI(Get##Type##Field, object, field));                               \
    JNI(Set##Type##Field, object, field, value);                                \
    JNI(SetStatic##Type##Field, klass, shared, value);                          \
    report(JNI(Get##Type##Field, object, field));                               \
    report(JNI(GetStatic##Type##Field, klass, shared));                         \
  } while (0)

#define DEFINE_PRIMITIVE(Type, name, member, descriptor)                                 \
  DEFINE_CALLS(Type, j##name, member, descriptor, SHOW)                                  \
  static void exercise_##name(JNIEnv* env, jobject object, jclass base, j##name value) { \
    jclass klass = JNI(GetObjectClass, object);                                          \
    call_##Type(env, object, base, value, klass, value);                                 \
    FIELDS(Type, name, descriptor, value, SHOW);                                         \
    j##name##Array array = JNI(New##Type##Array, 4);                                     \
    JNI(Set##Type##ArrayRegion, array, 3, 1, &value);                                    \
    j##name* elements = JNI(Get##Type##ArrayElements, array, NULL);                      \
    elements[0] = elements[3];                                                           \
    JNI(Release##Type##ArrayElements, array, elements, JNI_COMMIT);                      \
    elements[1] = value;                                                                 \
    JNI(Release##Type##ArrayElements, array, elements, JNI_ABORT);                       \
    elements = JNI(Get##Type##ArrayElements, array, NULL);                               \
    elements[2] = value;                                                                 \
    JNI(Release##Type##ArrayElements, array, elements, 0);                               \
    j##name copy[4];                                                                     \
    JNI(Get##Type##ArrayRegion, array, 0, 4, copy);                                      \
    for (int index = 0; index < 4; ++index) SHOW(copy[index]);                           \
    THROWS(JNI(Get##Type##ArrayRegion, array, 4, 0, copy));                              \
    THROWS(JNI(Get##Type##ArrayRegion, array, 1, 0x7fffffff, copy));                     \
    THROWS(JNI(Set##Type##ArrayRegion, array, -1, 1, copy));                             \
    THROWS(JNI(New##Type##Array, -1));                                                   \
  }

DEFINE_PRIMITIVE(Boolean, boolean, z, "Z")
DEFINE_PRIMITIVE(Byte, byte, b, "B")
DEFINE_PRIMITIVE(Char, char, c, "C")
DEFINE_PRIMITIVE(Short, short, s, "S")
DEFINE_PRIMITIVE(Int, int, i, "I")
DEFINE_PRIMITIVE(Long, long, j, "J")
DEFINE_PRIMITIVE(Float, float, f, "F")
DEFINE_PRIMITIVE(Double, double, d, "D")
DEFINE_CALLS(Object, jobject, l, "Ljava/lang/Object;", SHOW_OBJECT)

static void call_void(JNIEnv* env, jobject object, jclass base, jclass klass, ...) {
  jmethodID run = JNI(GetMethodID, base, "run", "(I)V");
  jmethodID start = JNI(GetStaticMethodID, klass, "start", "(I)V");
  const jvalue values[] = {{.i = 2}};
  va_list list;
  JNI(CallVoidMethod, object, run, 1);
  JNI(CallVoidMethodA, object, run, values);
  WITH_LIST(JNI(CallVoidMethodV, object, run, list));
  JNI(CallNonvirtualVoidMethod, object, base, run, 1);
  JNI(CallNonvirtualVoidMethodA, object, base, run, values);
  WITH_LIST(JNI(CallNonvirtualVoidMethodV, object, base, run, list));
  JNI(CallStaticVoidMethod, klass, start, 1);
  JNI(CallStaticVoidMethodA, klass, start, values);
  WITH_LIST(JNI(CallStaticVoidMethodV, klass, start, list));
}

JNIEXPORT void Java_TypedFamilies_exercise(JNIEnv* env, jclass test, jobject object, jclass base) {
  (void)test;
  exercise_boolean(env, object, base, JNI_TRUE);
  exercise_byte(env, object, base, -7);
  exercise_char(env, object, base, 0xffee);
  exercise_short(env, object, base, -300);
  exercise_int(env, object, base, -70000);
  exercise_long(env, object, base, -(1LL << 40));
  exercise_float(env, object, base, 1.5F);
  exercise_double(env, object, base, -2.25);

  jclass klass = JNI(GetObjectClass, object);
  jstring text = JNI(NewStringUTF, "text");
  call_Object(env, object, base, text, klass, text);
  FIELDS(Object, object, "Ljava/lang/Object;", text, SHOW_OBJECT);
  call_void(env, object, base, klass, 3);
}
