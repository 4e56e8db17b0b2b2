// Methods whose body is C++. A record holds only an index into `native_bindings`, never an address in this library.
#pragma once

#include <span>

#include "model/members.h"
#include "model/slot.h"
#include "runtime/threads/thread.h"

namespace dewar {

// Called Running. `arguments` are the registers of the method's frame, so its references are roots and stay current
// across safepoints. A throw is left in Thread::pending_exception. The caller has taken a synchronized method's lock.
using NativeInvoker = Slot (*)(Thread& thread, Slot* arguments, Method& method);

struct NativeBinding {
  NativeInvoker invoke;
  void* function;  // The JNI function, if that is what `invoke` calls.
  // It never throws, reaches a safepoint or looks at the stack, so it may be called with no frame at all.
  bool is_leaf;
};

// Entry 0 binds the method, then runs it. The table never moves.
extern NativeBinding* const native_bindings;
// Equal bindings share an index.
uint32_t add_native_binding(const NativeBinding& binding);

uint32_t native_binding_count();

inline Slot call_native(Thread& thread, Method& method, Slot* arguments) {
  return native_bindings[load_acquire(method.native_index)].invoke(thread, arguments, method);
}

// A body that the VM supplies for a method of the bootstrap loader, with no JNI transition. It serves a native method,
// or stands in for bytecode that C++ runs much faster.
struct Builtin {
  std::string_view class_name;
  std::string_view name;
  std::string_view descriptor;  // Empty matches any.
  NativeInvoker invoke;
  bool is_leaf = false;
};

// Before the first class is defined, and in the same order in every run, so that a builtin's index never varies.
// The table outlives the VM.
void register_builtins(std::span<const Builtin> builtins);
// Sets `native_index` for the methods of a newly defined bootstrap class that have builtins.
void bind_builtins(Class& klass);

}  // namespace dewar
