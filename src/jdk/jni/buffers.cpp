// Direct buffers for native code.
#include "jdk/jni/functions.h"
#include "runtime/calls.h"
#include "runtime/classes/loaders.h"
#include "runtime/objects/exceptions.h"

namespace dewar::jni {
namespace {

jobject new_buffer(JNIEnv* env, void* address, jlong capacity) {
  return in_vm(env, [&](Thread& thread) -> Throws<Object*> {
    if (capacity < 0 || capacity > INT32_MAX) {
      return raise(thread, KnownClass::IllegalArgumentException, "JNI NewDirectByteBuffer passed capacity {}",
                   capacity);
    }
    Class* klass = TRY(load_class(thread, bootstrap_loader(), "java/nio/DirectByteBuffer"));
    return construct(thread, klass, "(JI)V", {address_of(address), static_cast<jint>(capacity)});
  });
}

struct BufferLayout {
  Class* direct;  // Stored last.
  Class* buffer;
  uint32_t address_offset;
  uint32_t capacity_offset;
};

// Null unless the object is a direct buffer. If their classes are not loaded yet it cannot be one, so this loads
// nothing and is safe in a critical section.
const BufferLayout* layout_if_direct(const Object* object) {
  static constinit BufferLayout layout{};
  static constinit Mutex lock;
  if (load_acquire(layout.direct) == nullptr) {
    Class* direct = find_loaded_class(bootstrap_loader(), "sun/nio/ch/DirectBuffer");
    Class* buffer = find_loaded_class(bootstrap_loader(), "java/nio/Buffer");
    if (direct == nullptr || buffer == nullptr) return nullptr;
    const Locked locked(lock);
    if (layout.direct == nullptr) {
      layout.buffer = buffer;
      layout.address_offset = buffer->find_field("address")->offset;
      layout.capacity_offset = buffer->find_field("capacity")->offset;
      store_release(layout.direct, direct);
    }
  }
  return is_instance(object, layout.buffer) && is_instance(object, layout.direct) ? &layout : nullptr;
}

void* buffer_address(JNIEnv* env, jobject handle) {
  const RunningRegion running(thread_of(env));
  Object* buffer = object_of(handle);
  const BufferLayout* layout = layout_if_direct(buffer);
  return layout != nullptr ? buffer->field<void*>(layout->address_offset) : nullptr;
}

jlong buffer_capacity(JNIEnv* env, jobject handle) {
  const RunningRegion running(thread_of(env));
  Object* buffer = object_of(handle);
  const BufferLayout* layout = layout_if_direct(buffer);
  return layout != nullptr ? buffer->field<jint>(layout->capacity_offset) : -1;
}

}  // namespace

void add_buffer_functions(Table& table) {
  table.NewDirectByteBuffer = new_buffer;
  table.GetDirectBufferAddress = buffer_address;
  table.GetDirectBufferCapacity = buffer_capacity;
}

}  // namespace dewar::jni
