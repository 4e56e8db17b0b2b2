// Method.invoke and Constructor.newInstance, until the library generates an accessor class. It has checked access.
#include "gc/access.h"
#include "jdk/builtin.h"
#include "jdk/entry.h"
#include "jdk/library_objects.h"
#include "jdk/reflection.h"
#include "jdk/widening.h"
#include "runtime/classes/linking.h"
#include "runtime/classes/resolution.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/exceptions.h"
#include "runtime/upcalls.h"

namespace dewar {
namespace {

constexpr size_t kMostArguments = 255;  // JVMS 4.3.3

// What the called method threw is told apart from what is wrong with the call.
Thrown wrap_in_invocation_target(Thread& thread) {
  return raise_with_cause(thread, KnownClass::InvocationTargetException, "", take_exception(thread));
}

// Nothing here reaches a safepoint before the arguments are in the callee's frame, other than to throw.
Throws<Slot> call_unboxed(Thread& thread, Method* method, Object* receiver, Array* types, Array* arguments) {
  if ((arguments != nullptr ? arguments->length : 0) != types->length) {
    return raise(thread, KnownClass::IllegalArgumentException, "wrong number of arguments");
  }
  Slot values[kMostArguments];
  size_t count = 0;
  if (!method->is(kStatic)) values[count++] = receiver;
  for (int32_t index = 0; index < types->length; ++index) {
    const Class* type = class_of_mirror(get_element(types, index));
    Object* argument = get_element(arguments, index);
    if (type->is_primitive()) {
      values[count++] = TRY(unbox_and_widen(thread, argument, type->element_type));
    } else if (argument == nullptr || is_instance(argument, type)) {
      values[count++] = argument;
    } else {
      return raise_argument_mismatch(thread);
    }
  }
  Throws<Slot> result = call_method(thread, method, {values, count});
  if (!result.ok()) return wrap_in_invocation_target(thread);
  return result;
}

// Raises what invoking the method by bytecode would.
Throws<Method*> select_target(Thread& thread, Method* method, const Object* receiver) {
  if (is_signature_polymorphic(*method)) {
    const std::string_view holder = method->holder->name();
    return raise(thread, KnownClass::UnsupportedOperationException, "{}.{} cannot be invoked reflectively",
                 holder.substr(holder.rfind('/') + 1), method->name());
  }
  if (method->is(kStatic)) return method;
  if (Method* selected = try_select_method(receiver->klass(), method)) return selected;
  return raise_selection_error(thread, receiver->klass(), method);
}

Throws<Object*> invoke_method(Thread& thread, Object* reflected, Object* receiver, Array* arguments) {
  Method* method = method_of_reflected(reflected);
  const Rooted<Array> types(thread, parameter_types_of_reflected(reflected));
  const Rooted<> rooted_receiver(thread, receiver);
  const Rooted<Array> rooted_arguments(thread, arguments);
  TRY(initialize_class(thread, method->holder));
  if (!method->is(kStatic)) {
    if (rooted_receiver == nullptr) return raise(thread, KnownClass::NullPointerException);
    if (!is_instance(rooted_receiver, method->holder)) {
      return raise(thread, KnownClass::IllegalArgumentException, "object is not an instance of declaring class");
    }
  }
  Method* target = select_target(thread, method, rooted_receiver).value_or(nullptr);
  if (target == nullptr) return wrap_in_invocation_target(thread);
  const Slot result = TRY(call_unboxed(thread, target, rooted_receiver, types, rooted_arguments));
  return box(thread, method->result, result);
}

Throws<Object*> invoke_constructor(Thread& thread, Object* reflected, Array* arguments) {
  Method* constructor = method_of_reflected(reflected);
  Class* klass = constructor->holder;
  const Rooted<Array> types(thread, parameter_types_of_reflected(reflected));
  const Rooted<Array> rooted_arguments(thread, arguments);
  if (klass->is(kAbstract)) TRY(initialize_class(thread, klass));  // Before it is refused, as on HotSpot.
  const Rooted<> object(thread, TRY(new_blank_instance(thread, klass)));
  TRY(call_unboxed(thread, constructor, object, types, rooted_arguments));
  return object.get();
}

constexpr Builtin kBuiltins[] = {
    {"jdk/internal/reflect/NativeMethodAccessorImpl", "invoke0", "", builtin<&invoke_method>},
    {"jdk/internal/reflect/NativeConstructorAccessorImpl", "newInstance0", "", builtin<&invoke_constructor>},
};

}  // namespace

void register_reflective_call_builtins() { register_builtins(kBuiltins); }

JVM_EXPORT jobject JVM_InvokeMethod(JNIEnv* env, jobject method, jobject receiver, jobjectArray arguments) {
  return in_vm(env, [&](Thread& thread) {
    return invoke_method(thread, object_of(method), object_of(receiver), array_of(arguments));
  });
}

JVM_EXPORT jobject JVM_NewInstanceFromConstructor(JNIEnv* env, jobject constructor, jobjectArray arguments) {
  return in_vm(env,
               [&](Thread& thread) { return invoke_constructor(thread, object_of(constructor), array_of(arguments)); });
}

}  // namespace dewar
