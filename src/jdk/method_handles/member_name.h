// java.lang.invoke.MemberName: a reference to a method or field, which the VM resolves. Its `clazz` keeps its target
// alive.
#pragma once

#include "model/class.h"
#include "runtime/threads/thread.h"

namespace dewar {

// Resolves it to this very method, for a stack frame; the name and type are filled in on demand.
Throws<void> describe_member(Thread& thread, Object* member_name, Method* method);

// A method that does what MethodHandle.invokeBasic or linkTo* does for this descriptor. The translator turns calls of
// those into instructions, so this is needed only for a method handle to one of them.
Throws<Method*> primitive_adapter(Thread& thread, const Method& primitive, std::string_view descriptor);

}  // namespace dewar
