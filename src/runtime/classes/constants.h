// Loadable constants that are objects or computed, and the call sites that java.lang.invoke links (JVMS 5.4.3.5-6).
#pragma once

#include "model/class.h"
#include "runtime/threads/thread.h"

namespace dewar {

// A String, Class, MethodType, MethodHandle or Dynamic constant. A primitive Dynamic one is boxed. The root is the
// same at every call and lives as long as `from`; it holds null for a constant that is null.
Throws<Root*> resolve_constant(Thread& thread, Class* from, uint16_t index);
Root* peek_constant(Class* from, uint16_t index);  // Null if not resolved yet.

// The call becomes a static call of `adapter`, with the appendix as an extra last argument if there is one.
// It lies in the caller's arena, and keeps the adapter's class alive.
struct LinkedCall {
  Near<Method> adapter;
  Near<Root> appendix;
  uint32_t linked_at;  // See timeline.h.
  bool has_receiver;   // A MethodHandle or VarHandle, which must not be null.
};

// One invokedynamic instruction. `state` starts as 0 and belongs to that instruction: it settles races between
// threads and remembers a failure.
Throws<LinkedCall*> link_dynamic_call(Thread& thread, Class* from, uint16_t index, uint32_t& state);
// MethodHandle.invoke and invokeExact, and the access modes of VarHandle.
Throws<LinkedCall*> link_polymorphic_call(Thread& thread, Class* from, uint16_t index);
LinkedCall* peek_polymorphic_call(Class* from, uint16_t index);  // Null if not linked yet.

// The class of a field descriptor, or of "V", as a method type resolves it.
Throws<Class*> accessible_type(Thread& thread, Class* accessor, std::string_view descriptor);
Throws<Object*> method_type_of(Thread& thread, Class* accessor, std::string_view descriptor);

}  // namespace dewar
