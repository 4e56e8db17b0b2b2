// The natives of jdk.internal.misc.Unsafe for layouts, classes and threads; and those of ScopedMemoryAccess.
#include "jdk/builtins/unsafe.h"

#include <sched.h>

#include <cstdlib>
#include <vector>

#include "jdk/builtin.h"
#include "jdk/library_objects.h"
#include "jdk/reflection.h"
#include "runtime/classes/linking.h"
#include "runtime/classes/loaders.h"
#include "runtime/frames.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/strings.h"
#include "runtime/races/edges.h"
#include "runtime/threads/parking.h"
#include "runtime/threads/threads.h"

namespace dewar {
namespace {

template <bool IsStatic>
Throws<Field*> checked_field(Thread& thread, Object* reflected) {
  Field* field = field_of_reflected(reflected);
  if (field->is(kStatic) != IsStatic) return raise(thread, KnownClass::IllegalArgumentException);
  return field;
}

template <bool IsStatic>
Throws<int64_t> field_offset(Thread& thread, Object* /*unsafe*/, Object* reflected) {
  return TRY(checked_field<IsStatic>(thread, reflected))->offset;
}

Throws<Object*> field_base(Thread& thread, Object* /*unsafe*/, Object* reflected) {
  return mirror_of(TRY(checked_field<true>(thread, reflected))->holder);
}

Throws<int64_t> named_field_offset(Thread& thread, Object* /*unsafe*/, Object* mirror, Object* name) {
  const Field* field = class_of_mirror(mirror)->find_field(text_of(name));
  if (field == nullptr) return raise(thread, KnownClass::InternalError);
  return field->offset;
}

Throws<Class*> checked_array_class(Thread& thread, Object* mirror) {
  Class* klass = class_of_mirror(mirror);
  if (klass->is_array()) return klass;
  return raise(thread, KnownClass::NoClassDefFoundError, "java/lang/InvalidClassException");
}

Throws<int32_t> array_base(Thread& thread, Object* /*unsafe*/, Object* mirror) {
  TRY(checked_array_class(thread, mirror));
  return static_cast<int32_t>(Array::kDataOffset);
}

Throws<int32_t> array_scale(Thread& thread, Object* /*unsafe*/, Object* mirror) {
  return 1 << TRY(checked_array_class(thread, mirror))->element_shift;
}

bool needs_initialization(Thread& /*thread*/, Object* /*unsafe*/, Object* mirror) {
  return !class_of_mirror(mirror)->is_initialized();
}

Throws<void> ensure_initialized(Thread& thread, Object* /*unsafe*/, Object* mirror) {
  Class* klass = class_of_mirror(mirror);
  TRY(initialize_class(thread, klass));
  if (is_probing) races::class_was_used(thread, klass);
  return {};
}

Throws<Object*> allocate_instance(Thread& thread, Object* /*unsafe*/, Object* mirror) {
  if (mirror == nullptr) return raise(thread, KnownClass::NullPointerException);
  Class* klass = class_of_mirror(mirror);
  if (klass->is_primitive()) return raise(thread, KnownClass::InstantiationException);
  return new_blank_instance(thread, klass);
}

Throws<Object*> define(Thread& thread, Object* /*unsafe*/, Object* name, Array* bytes, int32_t offset, int32_t length,
                       Object* loader, Object* domain) {
  if (offset < 0 || length > bytes->length - offset) return raise(thread, KnownClass::ArrayIndexOutOfBoundsException);
  const std::vector<uint8_t> file(bytes->elements<uint8_t>() + offset, bytes->elements<uint8_t>() + offset + length);
  const std::string internal_name = name != nullptr ? slashed(text_of(name)) : "";
  return mirror_of(TRY(define_class(thread, {.loader = loader_of(loader),
                                             .name = internal_name,
                                             .file = file,
                                             .source = "__JVM_DefineClass__",
                                             .protection_domain = domain})));
}

Throws<void> throw_exception(Thread& thread, Object* /*unsafe*/, Object* throwable) {
  return throwable != nullptr ? raise(thread, throwable) : raise(thread, KnownClass::NullPointerException);
}

void park_thread(Thread& thread, Object* /*unsafe*/, bool is_absolute, int64_t time) {
  park(thread, is_absolute, time);
}

void unpark_thread(Thread& /*thread*/, Object* /*unsafe*/, Object* java_thread) {
  if (is_instance(java_thread, known(KnownClass::Thread))) unpark(java_thread);
}

// The library has checked the count against the array.
int32_t load_average(Thread& /*thread*/, Object* /*unsafe*/, Array* averages, int32_t count) {
  return getloadavg(averages->elements<double>(), count);
}

bool is_in_scoped_access(Thread& thread) {
  bool found = false;
  walk_java_frames(thread, [&](const JavaFrame& frame) {
    found = frame.method->has(kScoped);
    return !found;
  });
  return found;
}

// The scope is already marked, so accesses that start from now on fail. Waits out those that were under way.
bool close_scope(Thread& thread) {
  std::vector<uint32_t> busy;
  for (bool is_first_look = true; is_first_look || !busy.empty(); is_first_look = false) {
    std::vector<uint32_t> still_busy;
    run_in_pause(thread, [&] {
      for_each_thread([&](Thread& other) {
        if (&other != &thread && (is_first_look || std::erase(busy, other.id) != 0) && is_in_scoped_access(other))
          still_busy.push_back(other.id);
      });
    });
    busy = std::move(still_busy);
    sched_yield();
  }
  return true;
}

constexpr std::string_view kScopedAccess = "jdk/internal/misc/ScopedMemoryAccess";
constexpr Builtin kBuiltins[] = {
    {kUnsafe, "registerNatives", {}, builtin<&do_nothing>},
    {kUnsafe, "objectFieldOffset0", {}, builtin<&field_offset<false>>},
    {kUnsafe, "objectFieldOffset1", {}, builtin<&named_field_offset>},
    {kUnsafe, "staticFieldOffset0", {}, builtin<&field_offset<true>>},
    {kUnsafe, "staticFieldBase0", {}, builtin<&field_base>},
    {kUnsafe, "arrayBaseOffset0", {}, builtin<&array_base>},
    {kUnsafe, "arrayIndexScale0", {}, builtin<&array_scale>},
    {kUnsafe, "shouldBeInitialized0", {}, leaf<&needs_initialization>},
    {kUnsafe, "ensureClassInitialized0", {}, builtin<&ensure_initialized>},
    {kUnsafe, "allocateInstance", {}, builtin<&allocate_instance>},
    {kUnsafe, "defineClass0", {}, builtin<&define>},
    {kUnsafe, "throwException", {}, builtin<&throw_exception>},
    {kUnsafe, "park", {}, builtin<&park_thread>},
    {kUnsafe, "unpark", {}, builtin<&unpark_thread>},
    {kUnsafe, "getLoadAverage0", {}, builtin<&load_average>},
    {kScopedAccess, "registerNatives", {}, builtin<&do_nothing>},
    {kScopedAccess, "closeScope0", {}, builtin<&close_scope>},
};

}  // namespace

void register_unsafe_builtins() { register_builtins(kBuiltins); }

}  // namespace dewar
