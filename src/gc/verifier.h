// -XX:+VerifyHeap.
#pragma once

#include "gc/generations.h"
#include "gc/references.h"

namespace dewar::gc {

using ObjectWalk = FunctionRef<void(FunctionRef<void(Object*)>)>;

// Inside a pause, with buffers retired. Ends the VM, naming the culprit, unless every root and slot holds null or an
// object, and every reference to a young object from elsewhere is remembered.
void verify_heap(Host& host, const Generations& spaces, ObjectWalk for_each_movable, std::string_view when);

}  // namespace dewar::gc
