// The natives of Throwable, StackTraceElement and NullPointerException.
#include "base/options.h"
#include "gc/access.h"
#include "jdk/builtin.h"
#include "jdk/entry.h"
#include "runtime/objects/backtrace.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/null_pointer_message.h"
#include "runtime/objects/strings.h"

namespace dewar {
namespace {

Object* fill_in_receiver(Thread& thread, Held<Object> throwable) {
  fill_in_stack_trace(thread, throwable);
  return throwable;
}

constexpr Builtin kBuiltins[] = {
    {"java/lang/Throwable", "fillInStackTrace", "(I)Ljava/lang/Throwable;", builtin<&fill_in_receiver>},
};

}  // namespace

void register_stack_trace_builtins() { register_builtins(kBuiltins); }

JVM_EXPORT void JVM_FillInStackTrace(JNIEnv* env, jobject throwable) {
  in_vm(env, [&](Thread& thread) { fill_in_stack_trace(thread, object_of(throwable)); });
}

// The library holds the throwable's lock, so its backtrace does not change meanwhile.
JVM_EXPORT void JVM_InitStackTraceElementArray(JNIEnv* env, jobjectArray elements, jobject throwable) {
  in_vm(env, [&](Thread& thread) -> Throws<void> {
    const size_t depth = backtrace_depth(object_of(throwable));
    if (static_cast<size_t>(array_of(elements)->length) != depth)
      return raise(thread, KnownClass::IndexOutOfBoundsException);
    for (size_t index = 0; index < depth; ++index) {
      const JavaFrame frame = backtrace_frame(object_of(throwable), index);
      TRY(fill_stack_trace_element(thread, get_element(array_of(elements), index), frame));
    }
    return {};
  });
}

JVM_EXPORT jobject JVM_GetExtendedNPEMessage(JNIEnv* env, jthrowable handle) {
  return in_vm(env, [&](Thread& thread) -> Throws<Object*> {
    Object* exception = object_of(handle);
    if (!options.ShowCodeDetailsInExceptionMessages) return nullptr;
    if (backtrace_depth(exception) == 0 || backtrace_top_is_hidden(exception)) return nullptr;
    const JavaFrame frame = backtrace_frame(exception, 0);
    if (frame.method->is(kNative)) return nullptr;
    const std::string message = describe_null_pointer(*frame.method, frame.bytecode_index);
    if (message.empty()) return nullptr;
    return new_string(thread, message);
  });
}

}  // namespace dewar
