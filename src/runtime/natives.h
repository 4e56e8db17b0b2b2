// Methods whose body is C++. A record holds only an index into `native_bindings`, never an address in this library.
#pragma once

#include <span>

#include "model/members.h"
#include "model/slot.h"
#include "runtime/threads/thread.h"

namespace dewar {

// Called Running. `arguments` lie in the method's frame, so its references are roots and stay current across
// safepoints; at least kMostLeafArguments slots can be read. A throw is left in Thread::pending_exception. The caller
// has taken a synchronized method's lock.
using NativeInvoker = Slot (*)(Thread& thread, Slot* arguments, Method& method);

// A leaf takes its arguments in registers, as compiled code passes them; it ignores those that the method lacks.
inline constexpr size_t kMostLeafArguments = 6;
using LeafFunction = Slot (*)(Slot, Slot, Slot, Slot, Slot, Slot);

// What a leaf may change. Unless that is anything, it reads nothing volatile either.
enum class Writes : uint8_t { Anything, Bytes /* Elements of one or two bytes. */, Nothing };

// What an intrinsic gives to have the method's bytecode run instead; for a reference, it gives null. The method returns
// a reference, an int or less, or nothing. A true result may equal this only if running the method twice does no harm.
inline constexpr int32_t kDeclined = INT32_MIN;

struct NativeBinding {
  NativeInvoker invoke;
  void* plan = nullptr;          // For `invoke`.
  void* jni_function = nullptr;  // Set if that is what `invoke` calls.
  // Set if it never throws, reaches a safepoint or looks at the stack, so that it may be called with no frame at all.
  LeafFunction leaf = nullptr;
  Writes writes = Writes::Anything;
  bool may_decline = false;
};

// The `invoke` of every leaf.
Slot invoke_leaf(Thread& thread, Slot* arguments, Method& method);

// Entry 0 binds the method, then runs it. The table never moves.
extern NativeBinding* const native_bindings;
// Equal bindings share an index.
uint32_t add_native_binding(const NativeBinding& binding);

uint32_t native_binding_count();

inline const NativeBinding& binding_of(const Method& method) {
  return native_bindings[load_acquire(method.native_index)];
}

inline Slot call_native(Thread& thread, Method& method, Slot* arguments) {
  return binding_of(method).invoke(thread, arguments, method);
}

// False if it is bound to a JNI function, or may yet be.
inline bool is_builtin(const Method& method) {
  return load_acquire(method.native_index) != 0 && binding_of(method).jni_function == nullptr;
}

// False if the method is native, or its builtin never declines.
inline bool runs_bytecode(const Method& method) {
  return !method.is(kNative) && (method.native_index == 0 || binding_of(method).may_decline);
}

// An intrinsic for a void method gives an int, to say whether it declines.
inline BasicType native_result(const Method& method) {
  return method.result == BasicType::Void && runs_bytecode(method) ? BasicType::Int : method.result;
}

// A body that the VM supplies for a method of the bootstrap loader, with no JNI transition. It serves a native method,
// or stands in for bytecode that C++ runs much faster. One that may decline is an *intrinsic*.
struct Builtin {
  std::string_view class_name;
  std::string_view name;
  std::string_view descriptor;  // Empty matches any.
  NativeBinding binding;
};

// Before the first class is defined, and in the same order in every run, so that a builtin's index never varies.
// The table outlives the VM. Its intrinsics always decline unless they `can_run` on this processor.
void register_builtins(std::span<const Builtin> builtins, bool can_run = true);
// Sets `native_index` for the methods of a newly defined bootstrap class that have builtins.
void bind_builtins(Class& klass);

}  // namespace dewar
