// Local, global and weak references.
#include "gc/roots.h"
#include "jdk/jni/functions.h"

namespace dewar {
namespace {

constexpr uintptr_t kNotAnObject = 1;

// What a local slot holds when it is bookkeeping, which the collector passes over.
Object* link_to(Object** slot) { return pointer_to<Object>(address_of(slot) | kNotAnObject); }
Object** follow(Object* link) { return pointer_to<Object*>(address_of(link) & ~kNotAnObject); }
bool is_link(Object* content) { return (address_of(content) & kNotAnObject) != 0; }

Object** push_slot(Thread& thread, Object* content) {
  if (thread.local_top == thread.local_end) [[unlikely]]
    fatal("native code holds too many JNI local references; it should release some with DeleteLocalRef");
  *thread.local_top = content;
  return thread.local_top++;
}

}  // namespace

jobject new_local(Thread& thread, Object* object) {
  if (object == nullptr) return nullptr;
  JniState& state = jni_state_of(thread);
  Object** slot = state.free_slot;
  if (slot == nullptr) return reinterpret_cast<jobject>(push_slot(thread, object));
  state.free_slot = follow(*slot);
  *slot = object;
  return reinterpret_cast<jobject>(slot);
}

namespace jni {
namespace {

constexpr uintptr_t tag_of(Strength strength) { return strength == Strength::Strong ? kGlobalHandle : kWeakHandle; }
static_assert(offsetof(Root, object) == 0, "object_of() reads a global reference as it does a local one");

void delete_local(JNIEnv* env, jobject handle) {
  Thread& thread = thread_of(env);
  auto** slot = reinterpret_cast<Object**>(handle);
  // An argument's handle points into the method's frame, which still needs the object.
  if (slot < thread.local_base || slot >= thread.local_top) return;
  const RunningRegion running(thread);
  if (is_link(*slot)) return;
  JniState& state = jni_state_of(thread);
  if (slot < state.frame_base) {
    *slot = nullptr;
  } else {
    *slot = link_to(state.free_slot);
    state.free_slot = slot;
  }
}

jint ensure_local_capacity(JNIEnv* env, jint capacity) {
  const Thread& thread = thread_of(env);
  return capacity >= 0 && capacity <= thread.local_end - thread.local_top ? JNI_OK : JNI_ERR;
}

// The outer frame's state is kept in the two slots below the new frame.
jint push_local_frame(JNIEnv* env, jint capacity) {
  if (ensure_local_capacity(env, capacity) != JNI_OK) return JNI_ERR;
  in_vm(env, [](Thread& thread) {
    JniState& state = jni_state_of(thread);
    push_slot(thread, link_to(state.frame_base));
    push_slot(thread, link_to(state.free_slot));
    state.frame_base = thread.local_top;
    state.free_slot = nullptr;
    ++state.pushed_frames;
  });
  return JNI_OK;
}

jobject pop_local_frame(JNIEnv* env, jobject result) {
  return in_vm(env, [&](Thread& thread) {
    Object* object = object_of(result);
    JniState& state = jni_state_of(thread);
    if (state.pushed_frames != 0) {
      --state.pushed_frames;
      thread.local_top = state.frame_base - 2;
      state.frame_base = follow(thread.local_top[0]);
      state.free_slot = follow(thread.local_top[1]);
    }
    return object;
  });
}

template <Strength Kind>
jobject new_global(JNIEnv* env, jobject handle) {
  const RunningRegion running(thread_of(env));
  Object* object = object_of(handle);
  if (object == nullptr) return nullptr;
  return pointer_to<_jobject>(address_of(new_global_root(object, Kind)) | tag_of(Kind));
}

template <Strength Kind>
void delete_global(JNIEnv* env, jobject handle) {
  if ((address_of(handle) & kHandleKindMask) != tag_of(Kind)) return;
  const RunningRegion running(thread_of(env));
  delete_global_root(pointer_to<Root>(address_of(handle) & ~kHandleKindMask), Kind);
}

jobjectRefType reference_type(JNIEnv* /*env*/, jobject handle) {
  if (handle == nullptr) return JNIInvalidRefType;
  switch (address_of(handle) & kHandleKindMask) {
    case 0: return JNILocalRefType;
    case tag_of(Strength::Strong): return JNIGlobalRefType;
    case tag_of(Strength::Weak): return JNIWeakGlobalRefType;
    default: return JNIInvalidRefType;
  }
}

}  // namespace

void add_reference_functions(Table& table) {
  table.NewLocalRef = [](JNIEnv* env, jobject handle) {
    return in_vm(env, [&](Thread&) { return object_of(handle); });
  };
  table.DeleteLocalRef = delete_local;
  table.EnsureLocalCapacity = ensure_local_capacity;
  table.PushLocalFrame = push_local_frame;
  table.PopLocalFrame = pop_local_frame;
  table.NewGlobalRef = new_global<Strength::Strong>;
  table.DeleteGlobalRef = delete_global<Strength::Strong>;
  table.NewWeakGlobalRef = new_global<Strength::Weak>;
  table.DeleteWeakGlobalRef = delete_global<Strength::Weak>;
  table.GetObjectRefType = reference_type;
  table.IsSameObject = [](JNIEnv* env, jobject first, jobject second) -> jboolean {
    return in_vm(env, [&](Thread&) { return object_of(first) == object_of(second); });
  };
}

}  // namespace jni
}  // namespace dewar
