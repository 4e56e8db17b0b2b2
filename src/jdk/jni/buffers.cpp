// Direct buffers for native code.
#include "jdk/jni/functions.h"
#include "jdk/library_objects.h"
#include "runtime/classes/named_fields.h"
#include "runtime/objects/exceptions.h"

namespace dewar::jni {
namespace {

jobject new_buffer(JNIEnv* env, void* address, jlong capacity) {
  return in_vm(env, [&](Thread& thread) -> Throws<Object*> {
    if (capacity < 0 || capacity > INT32_MAX) {
      return raise(thread, KnownClass::IllegalArgumentException, "JNI NewDirectByteBuffer passed capacity {}",
                   capacity);
    }
    return new_direct_buffer(thread, address, static_cast<jint>(capacity));
  });
}

// If their classes are not loaded yet it cannot be one, so this loads nothing and is safe in a critical section.
bool is_direct_buffer(const Object* object) {
  const auto is_a = [&](Class*& found, std::string_view name) {
    if (load_acquire(found) == nullptr) {
      Class* loaded = loaded_boot_class(name);
      if (loaded == nullptr) return false;
      store_release(found, loaded);
    }
    return is_instance(object, load_acquire(found));
  };
  static constinit Class *buffer = nullptr, *direct = nullptr;
  return is_a(buffer, "java/nio/Buffer") && is_a(direct, "sun/nio/ch/DirectBuffer");
}

void* get_address(JNIEnv* env, jobject handle) {
  const RunningRegion running(thread_of(env));
  return is_direct_buffer(object_of(handle)) ? buffer_address.in<void*>(object_of(handle)) : nullptr;
}

jlong get_capacity(JNIEnv* env, jobject handle) {
  const RunningRegion running(thread_of(env));
  return is_direct_buffer(object_of(handle)) ? buffer_capacity.in<jint>(object_of(handle)) : -1;
}

}  // namespace

void add_buffer_functions(Table& table) {
  table.NewDirectByteBuffer = new_buffer;
  table.GetDirectBufferAddress = get_address;
  table.GetDirectBufferCapacity = get_capacity;
}

}  // namespace dewar::jni
