// zlib works on streams, so one long call can be made as several, with the arrays released in between. Copying them
// instead would cost their whole length at each call, and overwrite what other threads store in them meanwhile.
#include "jdk/builtins/zlib_steps.h"

#include <jni.h>

#include <algorithm>
#include <tuple>

#include "model/class.h"

namespace dewar {
namespace {

// Each is about half a millisecond's work.
constexpr jint kDeflatedAtOnce = 16 * kKiB;   // Of input.
constexpr jint kInflatedAtOnce = 256 * kKiB;  // Of output.
constexpr jint kNoFlush = 0;

// The two ways in which a native names its input or output.
struct InArray {
  jbyteArray array;
  jint offset;

  [[nodiscard]] auto from(jint skipped) const { return std::tuple(array, offset + skipped); }
};
struct InBuffer {
  jlong address;

  [[nodiscard]] auto from(jint skipped) const { return std::tuple(address + skipped); }
};

jfieldID int_field(JNIEnv* env, const char* holder, const char* name) {
  return env->GetFieldID(env->FindClass(holder), name, "I");
}

// After a DataFormatException, these fields say how far the call came.
void add_earlier_steps(JNIEnv* env, jobject inflater, jint read, jint written) {
  jthrowable thrown = env->ExceptionOccurred();
  env->ExceptionClear();
  for (const auto& [name, count] : {std::pair("inputConsumed", read), std::pair("outputConsumed", written)}) {
    jfieldID field = int_field(env, "java/util/zip/Inflater", name);
    env->SetIntField(inflater, field, env->GetIntField(inflater, field) + count);
  }
  env->Throw(thrown);
}

// `In` and `Out` are the parameters that make up an `Input` and an `Output`.
template <typename Input, typename Output, typename In, typename Out>
struct Steps;

template <typename Input, typename Output, typename... In, typename... Out>
struct Steps<Input, Output, std::tuple<In...>, std::tuple<Out...>> {
  static ZlibOutcome deflate(JNIEnv* env, jobject self, jlong stream, In... in, jint in_length, Out... out,
                             jint out_length, jint flush, jint parameters) {
    // Level 0 only copies, and its blocks follow the calls.
    bool is_whole = in_length <= kDeflatedAtOnce || parameters != 0 ||
                    env->GetIntField(self, int_field(env, "java/util/zip/Deflater", "level")) == 0;
    for (jint read = 0, written = 0;;) {
      const bool is_last = is_whole || in_length - read <= kDeflatedAtOnce;
      const jint offered = is_last ? in_length - read : kDeflatedAtOnce;
      ZlibOutcome step = std::apply(
          zlib_deflate, std::tuple_cat(std::tuple(env, self, stream), Input{in...}.from(read), std::tuple(offered),
                                       Output{out...}.from(written),
                                       std::tuple(out_length - written, is_last ? flush : kNoFlush, parameters)));
      if (!is_last && env->ExceptionCheck() == JNI_TRUE) {
        // A stream that has been finished refuses any call that does not say so.
        env->ExceptionClear();
        is_whole = true;
        continue;
      }
      const bool took_all = step.read == offered;
      step.read = read += step.read;
      step.written = written += step.written;
      if (is_last || !took_all || written == out_length) return step;
    }
  }

  static ZlibOutcome inflate(JNIEnv* env, jobject self, jlong stream, In... in, jint in_length, Out... out,
                             jint out_length) {
    for (jint read = 0, written = 0;;) {
      const jint room = std::min(out_length - written, kInflatedAtOnce);
      ZlibOutcome step = std::apply(
          zlib_inflate, std::tuple_cat(std::tuple(env, self, stream), Input{in...}.from(read),
                                       std::tuple(in_length - read), Output{out...}.from(written), std::tuple(room)));
      if (written != 0 && env->ExceptionCheck() == JNI_TRUE) {
        add_earlier_steps(env, self, read, written);
        return step;
      }
      const bool filled_all = step.written == room;
      step.read = read += step.read;
      step.written = written += step.written;
      if (written == out_length || !filled_all || step.is_finished || env->ExceptionCheck() == JNI_TRUE) return step;
    }
  }

  // libzip's own.
  static inline decltype(&deflate) zlib_deflate = nullptr;
  static inline decltype(&inflate) zlib_inflate = nullptr;
};

template <typename Input, typename Output>
void* wrap(bool is_deflater, void* function) {
  using Natives = Steps<Input, Output, decltype(Input{}.from(0)), decltype(Output{}.from(0))>;
  return is_deflater ? wrap_native(Natives::zlib_deflate, function, Natives::deflate)
                     : wrap_native(Natives::zlib_inflate, function, Natives::inflate);
}

}  // namespace

void* with_zlib_steps(const Method& method, void* function) {
  const bool is_deflater = method.holder->name() == "java/util/zip/Deflater";
  if (!is_deflater && method.holder->name() != "java/util/zip/Inflater") return function;
  const std::string_view name = method.name();
  if (name.ends_with("flateBytesBytes")) return wrap<InArray, InArray>(is_deflater, function);
  if (name.ends_with("flateBytesBuffer")) return wrap<InArray, InBuffer>(is_deflater, function);
  return name.ends_with("flateBufferBytes") ? wrap<InBuffer, InArray>(is_deflater, function) : function;
}

}  // namespace dewar
