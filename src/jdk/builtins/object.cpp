// The natives of Object and System that programs call most.
#include "base/system.h"
#include "jdk/builtin.h"
#include "runtime/objects/allocation.h"
#include "runtime/threads/monitors.h"

namespace dewar {
namespace {

Object* class_of_object(Thread& /*thread*/, Object* object) { return object->klass()->mirror.object; }
int32_t hash_or_zero(Thread& thread, Object* object) { return object != nullptr ? identity_hash(thread, object) : 0; }
int64_t nano_time(Thread& /*thread*/) { return monotonic_nanoseconds(); }
int64_t current_time_millis(Thread& /*thread*/) { return wall_clock_nanoseconds() / 1'000'000; }

constexpr Builtin kBuiltins[] = {
    {"java/lang/Object", "getClass", {}, leaf<&class_of_object, Writes::Nothing>},
    {"java/lang/Object", "hashCode", {}, builtin<&identity_hash>},
    {"java/lang/Object", "clone", {}, builtin<&clone_object>},
    {"java/lang/System", "identityHashCode", {}, builtin<&hash_or_zero>},
    {"java/lang/System", "arraycopy", {}, builtin<&copy_array>},
    {"java/lang/System", "nanoTime", {}, leaf<&nano_time>},
    {"java/lang/System", "currentTimeMillis", {}, leaf<&current_time_millis>},
};

}  // namespace

void register_object_builtins() { register_builtins(kBuiltins); }

}  // namespace dewar
