// Calling Java methods and constructors from native code.
#include "runtime/calls.h"

#include <cstdarg>

#include "jdk/jni/functions.h"
#include "jdk/library_objects.h"
#include "runtime/classes/linking.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/exceptions.h"

namespace dewar::jni {
namespace {

// The caller's arguments, in either of the forms that JNI has.
class NativeArguments {
 public:
  NativeArguments(const jvalue* values) : values_(values) {}
  NativeArguments(va_list list) : is_list_(true) { va_copy(list_, list); }
  ~NativeArguments() {
    if (is_list_) va_end(list_);
  }
  NativeArguments(const NativeArguments&) = delete;
  NativeArguments& operator=(const NativeArguments&) = delete;

  Slot next(BasicType type) {
    switch (type) {
      case BasicType::Boolean: return next<jint>(&jvalue::z) != 0;
      case BasicType::Byte: return next<jint>(&jvalue::b);
      case BasicType::Char: return next<jint>(&jvalue::c);
      case BasicType::Short: return next<jint>(&jvalue::s);
      case BasicType::Int: return next<jint>(&jvalue::i);
      case BasicType::Long: return next<jlong>(&jvalue::j);
      case BasicType::Float: return next<jdouble>(&jvalue::f);
      case BasicType::Double: return next<jdouble>(&jvalue::d);
      default: return object_of(next<jobject>(&jvalue::l));
    }
  }

 private:
  // `Promoted` is what C makes of a T among variable arguments.
  template <typename Promoted, typename T>
  T next(T jvalue::* member) {
    return is_list_ ? static_cast<T>(va_arg(list_, Promoted)) : (values_++)->*member;
  }

  const jvalue* values_ = nullptr;
  va_list list_{};
  bool is_list_ = false;
};

enum class Dispatch : uint8_t { Virtual, Exact, Static };

Throws<Slot> invoke(Thread& thread, Dispatch dispatch, jobject receiver, Method* method, NativeArguments& given) {
  if (dispatch == Dispatch::Static) {
    TRY(initialize_class(thread, method->holder));
  } else if (object_of(receiver) == nullptr) {
    return raise(thread, KnownClass::NullPointerException);
  } else if (dispatch == Dispatch::Exact && method->is(kAbstract)) {
    return raise(thread, KnownClass::AbstractMethodError, qualified_name(*method));
  }
  // No safepoint from here until the callee's frame holds these.
  Slot arguments[UINT8_MAX + 1];
  size_t count = 0;
  if (dispatch != Dispatch::Static) arguments[count++] = object_of(receiver);
  for (const std::string_view parameter : Parameters(method->descriptor())) {
    arguments[count++] = given.next(basic_type_of(parameter.front()));
  }
  const std::span<const Slot> values(arguments, count);
  return dispatch == Dispatch::Virtual ? call_virtual(thread, method, values) : call_method(thread, method, values);
}

// A reference comes back as a local reference's address, and a throw as zero.
Slot call_java(JNIEnv* env, Dispatch dispatch, jobject receiver, jmethodID id, NativeArguments&& given) {
  return Slot(in_vm(env, [&](Thread& thread) -> Throws<uint64_t> {
    Method* method = method_of(id);

    const bool returns_reference = method->result == BasicType::Reference;
    const Slot result = TRY(invoke(thread, dispatch, receiver, method, given));
    return returns_reference ? address_of(new_local(thread, result.as<Object*>())) : result.bits;
  }));
}

template <typename Result>
Result narrow(Slot result) {
  if constexpr (std::is_same_v<Result, jobject>) {
    return pointer_to<_jobject>(result.bits);
  } else if constexpr (!std::is_void_v<Result>) {
    return result.as<Result>();
  }
}

// Call<Type>Method passes an object and CallStatic<Type>Method a class.
template <typename Target>
constexpr Dispatch kDispatchOn = std::is_same_v<Target, jclass> ? Dispatch::Static : Dispatch::Virtual;

template <typename Result, typename Target, typename Given>
Result call_with_list(JNIEnv* env, Target target, jmethodID id, Given given) {
  return narrow<Result>(call_java(env, kDispatchOn<Target>, target, id, given));
}
template <typename Result, typename Given>
Result call_with_list(JNIEnv* env, jobject receiver, jclass /*holder*/, jmethodID id, Given given) {
  return narrow<Result>(call_java(env, Dispatch::Exact, receiver, id, given));
}

template <typename Result, typename Target>
Result call_variadic(JNIEnv* env, Target target, jmethodID id, ...) {
  va_list list;
  va_start(list, id);
  const Slot result = call_java(env, kDispatchOn<Target>, target, id, list);
  va_end(list);
  return narrow<Result>(result);
}
template <typename Result>
Result call_variadic(JNIEnv* env, jobject receiver, jclass /*holder*/, jmethodID id, ...) {
  va_list list;
  va_start(list, id);
  const Slot result = call_java(env, Dispatch::Exact, receiver, id, list);
  va_end(list);
  return narrow<Result>(result);
}

void fill(auto& variadic, auto& with_list, auto& with_array) {
  variadic = call_variadic;
  with_list = call_with_list;
  with_array = call_with_list;
}

template <typename Given>
jobject new_object(JNIEnv* env, jclass mirror, jmethodID constructor, Given given) {
  return in_vm(env, [&](Thread& thread) -> Throws<Object*> {
    const LocalFrame frame(thread);
    jobject object = new_local(thread, TRY(new_blank_instance(thread, class_of(mirror))));
    NativeArguments arguments(given);
    TRY(invoke(thread, Dispatch::Exact, object, method_of(constructor), arguments));
    return object_of(object);
  });
}

jobject new_object_variadic(JNIEnv* env, jclass mirror, jmethodID constructor, ...) {
  va_list list;
  va_start(list, constructor);
  jobject object = new_object(env, mirror, constructor, list);
  va_end(list);
  return object;
}

}  // namespace

void add_call_functions(Table& table) {
  table.AllocObject = [](JNIEnv* env, jclass mirror) {
    return in_vm(env, [&](Thread& thread) { return new_blank_instance(thread, class_of(mirror)); });
  };
  table.NewObject = new_object_variadic;
  table.NewObjectV = new_object;
  table.NewObjectA = new_object;

  fill(table.CallObjectMethod, table.CallObjectMethodV, table.CallObjectMethodA);
  fill(table.CallBooleanMethod, table.CallBooleanMethodV, table.CallBooleanMethodA);
  fill(table.CallByteMethod, table.CallByteMethodV, table.CallByteMethodA);
  fill(table.CallCharMethod, table.CallCharMethodV, table.CallCharMethodA);
  fill(table.CallShortMethod, table.CallShortMethodV, table.CallShortMethodA);
  fill(table.CallIntMethod, table.CallIntMethodV, table.CallIntMethodA);
  fill(table.CallLongMethod, table.CallLongMethodV, table.CallLongMethodA);
  fill(table.CallFloatMethod, table.CallFloatMethodV, table.CallFloatMethodA);
  fill(table.CallDoubleMethod, table.CallDoubleMethodV, table.CallDoubleMethodA);
  fill(table.CallVoidMethod, table.CallVoidMethodV, table.CallVoidMethodA);

  fill(table.CallNonvirtualObjectMethod, table.CallNonvirtualObjectMethodV, table.CallNonvirtualObjectMethodA);
  fill(table.CallNonvirtualBooleanMethod, table.CallNonvirtualBooleanMethodV, table.CallNonvirtualBooleanMethodA);
  fill(table.CallNonvirtualByteMethod, table.CallNonvirtualByteMethodV, table.CallNonvirtualByteMethodA);
  fill(table.CallNonvirtualCharMethod, table.CallNonvirtualCharMethodV, table.CallNonvirtualCharMethodA);
  fill(table.CallNonvirtualShortMethod, table.CallNonvirtualShortMethodV, table.CallNonvirtualShortMethodA);
  fill(table.CallNonvirtualIntMethod, table.CallNonvirtualIntMethodV, table.CallNonvirtualIntMethodA);
  fill(table.CallNonvirtualLongMethod, table.CallNonvirtualLongMethodV, table.CallNonvirtualLongMethodA);
  fill(table.CallNonvirtualFloatMethod, table.CallNonvirtualFloatMethodV, table.CallNonvirtualFloatMethodA);
  fill(table.CallNonvirtualDoubleMethod, table.CallNonvirtualDoubleMethodV, table.CallNonvirtualDoubleMethodA);
  fill(table.CallNonvirtualVoidMethod, table.CallNonvirtualVoidMethodV, table.CallNonvirtualVoidMethodA);

  fill(table.CallStaticObjectMethod, table.CallStaticObjectMethodV, table.CallStaticObjectMethodA);
  fill(table.CallStaticBooleanMethod, table.CallStaticBooleanMethodV, table.CallStaticBooleanMethodA);
  fill(table.CallStaticByteMethod, table.CallStaticByteMethodV, table.CallStaticByteMethodA);
  fill(table.CallStaticCharMethod, table.CallStaticCharMethodV, table.CallStaticCharMethodA);
  fill(table.CallStaticShortMethod, table.CallStaticShortMethodV, table.CallStaticShortMethodA);
  fill(table.CallStaticIntMethod, table.CallStaticIntMethodV, table.CallStaticIntMethodA);
  fill(table.CallStaticLongMethod, table.CallStaticLongMethodV, table.CallStaticLongMethodA);
  fill(table.CallStaticFloatMethod, table.CallStaticFloatMethodV, table.CallStaticFloatMethodA);
  fill(table.CallStaticDoubleMethod, table.CallStaticDoubleMethodV, table.CallStaticDoubleMethodA);
  fill(table.CallStaticVoidMethod, table.CallStaticVoidMethodV, table.CallStaticVoidMethodA);
}

}  // namespace dewar::jni
