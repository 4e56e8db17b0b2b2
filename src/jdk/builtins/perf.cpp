// jdk.internal.perf.Perf: the counters that the library keeps about itself. They live in ordinary memory. Tools
// that run on this VM map the counters of other VMs through it.
#include <unistd.h>

#include <cstdlib>
#include <cstring>

#include "base/system.h"
#include "base/virtual_memory.h"
#include "jdk/builtin.h"
#include "jdk/library_objects.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/strings.h"
#include "services/counters/counter_file.h"
#include "services/counters/counters.h"

namespace dewar {
namespace {

// A counter lasts as long as the VM.
Throws<Object*> new_counter(Thread& thread, const void* initial, size_t initial_size, size_t size) {
  void* memory = std::calloc(size + 1, 1);
  if (memory == nullptr) return raise(thread, KnownClass::OutOfMemoryError, "no memory for a performance counter");
  std::memcpy(memory, initial, std::min(initial_size, size));
  return new_direct_buffer(thread, memory, static_cast<int32_t>(size));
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

// A `process` of 0 is this one.
Throws<Object*> attach(Thread& thread, Object* /*perf*/, Object* user, int32_t process, int32_t mode) {
  constexpr int32_t kReadOnly = 0;
  if (mode != kReadOnly) return raise(thread, KnownClass::IllegalArgumentException, "Unsupported access mode");
  const std::string user_name = user != nullptr ? text_of(user) : "";
  if (process == 0 || process == getpid()) publish_counters(thread);
  const auto file = [&] {
    const SafeRegion safe(thread);
    return map_counter_file(process != 0 ? process : getpid(), user_name);
  }();
  if (!file) return raise(thread, KnownClass::IllegalArgumentException, file.error());
  return new_direct_buffer(thread, file->data(), static_cast<int32_t>(file->size()));
}

void detach(Thread& /*thread*/, Object* /*perf*/, Object* buffer) {
  unmap_memory(buffer_address.in<void*>(buffer), buffer_capacity.in<int32_t>(buffer));
}

int64_t ticks(Thread& /*thread*/) { return uptime_nanoseconds(); }
int64_t ticks_per_second(Thread& /*thread*/) { return 1'000'000'000; }

constexpr std::string_view kPerf = "jdk/internal/perf/Perf";
constexpr Builtin kBuiltins[] = {
    {kPerf, "registerNatives", {}, builtin<&do_nothing>},
    {kPerf, "createLong", {}, builtin<&create_long>},
    {kPerf, "createByteArray", {}, builtin<&create_bytes>},
    {kPerf, "attach", "(Ljava/lang/String;II)Ljava/nio/ByteBuffer;", builtin<&attach>},
    {kPerf, "detach", {}, builtin<&detach>},
    {kPerf, "highResCounter", {}, leaf<&ticks>},
    {kPerf, "highResFrequency", {}, leaf<&ticks_per_second>},
};

}  // namespace

void register_perf_builtins() { register_builtins(kBuiltins); }

}  // namespace dewar
