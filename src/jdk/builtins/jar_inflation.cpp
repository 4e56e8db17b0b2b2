// ZipFile gives an inflater all of an entry at once, unless the entry is large, in a buffer that is as long as the
// contents. So the first call can find them in the cache, or make them in one go, and the calls hand them out. zlib
// gets any stream for which that fails, untouched, and every inflater that a program can see.
#include "jdk/builtins/jar_inflation.h"

#include <algorithm>
#include <memory>
#include <unordered_map>

#include "archive/cache/classes.h"
#include "base/inflation.h"
#include "jdk/builtins/zlib_steps.h"
#include "jdk/entry.h"
#include "runtime/frames.h"

namespace dewar {
namespace {

// Its inflater's lock guards it.
struct Stream {
  enum class State : uint8_t { Fresh, HandingOut, InZlib };

  State state = State::Fresh;
  Bytes rest;
  std::unique_ptr<uint8_t[]> buffer;  // Unless the cache has the contents.
};

// libzip's own.
jlong (*zlib_init)(JNIEnv*, jclass, jboolean);
ZlibOutcome (*zlib_inflate)(JNIEnv*, jobject, jlong, jbyteArray, jint, jint, jbyteArray, jint, jint);
void (*zlib_reset)(JNIEnv*, jclass, jlong);
void (*zlib_end)(JNIEnv*, jclass, jlong);

Mutex streams_lock;
std::unordered_map<jlong, Stream>& streams() REQUIRES(streams_lock) {
  static auto& by_address = *new std::unordered_map<jlong, Stream>;
  return by_address;
}

Stream* stream_at(jlong address) {
  const Locked locked(streams_lock);
  const auto found = streams().find(address);
  return found != streams().end() ? &found->second : nullptr;
}

bool is_made_by_zip_file(Thread& thread) {
  const Class* maker = nullptr;
  int depth = 0;
  walk_java_frames(thread, [&](const JavaFrame& frame) {
    maker = frame.method->holder;
    return ++depth < 3;  // The native method, the constructor, and its caller.
  });
  return maker != nullptr && maker->name() == "java/util/zip/ZipFile$CleanableResource";
}

bool find_contents(Stream& stream, Bytes deflated, size_t capacity) {
  if (const auto stored = stored_inflation_of(deflated)) {
    stream.rest = *stored;
    return true;
  }
  auto buffer = std::make_unique_for_overwrite<uint8_t[]>(capacity);
  const auto size = inflate_whole(deflated, {buffer.get(), capacity});
  if (!size) return false;
  stream.rest = {buffer.get(), *size};
  stream.buffer = std::move(buffer);
  return true;
}

jlong init(JNIEnv* env, jclass mirror, jboolean is_raw) {
  const jlong address = zlib_init(env, mirror, is_raw);
  if (address != 0 && in_vm(env, is_made_by_zip_file)) {
    const Locked locked(streams_lock);
    streams()[address] = {};
  }
  return address;
}

// The input counts as unread until the last byte has been handed out. Java has checked the bounds.
ZlibOutcome inflate(JNIEnv* env, jobject self, jlong address, jbyteArray input, jint input_offset, jint input_length,
                    jbyteArray output, jint output_offset, jint output_length) {
  using enum Stream::State;
  Stream* stream = stream_at(address);
  if (stream != nullptr && stream->state != InZlib) {
    const RunningRegion running(thread_of(env));
    if (stream->state == Fresh) {
      if (input_length == 0) return {};
      const Bytes deflated(array_of(input)->elements<uint8_t>() + input_offset, input_length);
      stream->state = find_contents(*stream, deflated, array_of(input)->length) ? HandingOut : InZlib;
    }
    if (stream->state == HandingOut) {
      const Bytes part = stream->rest.first(std::min<size_t>(stream->rest.size(), output_length));
      std::ranges::copy(part, array_of(output)->elements<uint8_t>() + output_offset);
      stream->rest = stream->rest.subspan(part.size());
      const bool is_finished = stream->rest.empty();
      return {.read = is_finished ? static_cast<size_t>(input_length) : 0,
              .written = part.size(),
              .is_finished = is_finished ? 1U : 0U};
    }
  }
  return zlib_inflate(env, self, address, input, input_offset, input_length, output, output_offset, output_length);
}

void reset(JNIEnv* env, jclass mirror, jlong address) {
  if (Stream* stream = stream_at(address)) *stream = {};
  zlib_reset(env, mirror, address);
}

void end(JNIEnv* env, jclass mirror, jlong address) {
  {
    const Locked locked(streams_lock);
    streams().erase(address);
  }
  zlib_end(env, mirror, address);
}

}  // namespace

void* with_jar_inflation(const Method& method, void* function) {
  if (method.holder->name() != "java/util/zip/Inflater") return function;
  const std::string_view name = method.name();
  if (name == "init") return wrap_native(zlib_init, function, init);
  if (name == "inflateBytesBytes") return wrap_native(zlib_inflate, function, inflate);
  if (name == "reset") return wrap_native(zlib_reset, function, reset);
  return name == "end" ? wrap_native(zlib_end, function, end) : function;
}

}  // namespace dewar
