// jdk.internal.perf.Perf: the counters that the library keeps about itself. They live in ordinary memory.
#include <cstdlib>
#include <cstring>

#include "base/system.h"
#include "jdk/builtin.h"
#include "runtime/calls.h"
#include "runtime/classes/loaders.h"
#include "runtime/objects/exceptions.h"

namespace dewar {
namespace {

// A counter lasts as long as the VM.
Throws<Object*> new_counter(Thread& thread, const void* initial, size_t initial_size, size_t size) {
  void* memory = std::calloc(size + 1, 1);
  if (memory == nullptr) return raise(thread, KnownClass::OutOfMemoryError, "no memory for a performance counter");
  std::memcpy(memory, initial, std::min(initial_size, size));
  Class* buffer = TRY(load_class(thread, bootstrap_loader(), "java/nio/DirectByteBuffer"));
  return construct(thread, buffer, "(JI)V", {address_of(memory), static_cast<int32_t>(size)});
}

Throws<Object*> create_long(Thread& thread, Object* /*perf*/, Object* name, int32_t /*variability*/, int32_t /*units*/,
                            int64_t value) {
  if (name == nullptr) return raise(thread, KnownClass::NullPointerException);
  return new_counter(thread, &value, sizeof value, sizeof value);
}

Throws<Object*> create_bytes(Thread& thread, Object* /*perf*/, Object* name, int32_t /*variability*/, int32_t /*units*/,
                             Array* value, int32_t size) {
  if (name == nullptr || value == nullptr) return raise(thread, KnownClass::NullPointerException);
  if (size < 0) return raise(thread, KnownClass::IllegalArgumentException, "negative length");
  return new_counter(thread, value->elements<char>(), value->length, size);
}

Throws<void> attach(Thread& thread) {
  return raise(thread, KnownClass::IllegalArgumentException, "Dewar does not implement Perf.attach");
}

int64_t ticks(Thread& /*thread*/) { return uptime_nanoseconds(); }
int64_t ticks_per_second(Thread& /*thread*/) { return 1'000'000'000; }

constexpr std::string_view kPerf = "jdk/internal/perf/Perf";
constexpr Builtin kBuiltins[] = {
    {kPerf, "registerNatives", {}, builtin<&do_nothing>},
    {kPerf, "createLong", {}, builtin<&create_long>},
    {kPerf, "createByteArray", {}, builtin<&create_bytes>},
    {kPerf, "attach", "(Ljava/lang/String;II)Ljava/nio/ByteBuffer;", builtin<&attach>},
    {kPerf, "highResCounter", {}, leaf<&ticks>},
    {kPerf, "highResFrequency", {}, leaf<&ticks_per_second>},
};

}  // namespace

void register_perf_builtins() { register_builtins(kBuiltins); }

}  // namespace dewar
