// -XX:+VerifyHeap.
#pragma once

#include "gc/generations.h"
#include "gc/old_space.h"

namespace dewar::gc {

// Inside a pause, with buffers retired. Ends the VM, naming the culprit, unless every root and slot holds null or an
// object, and every reference to a young object from elsewhere is remembered.
// Unless `is_whole`, it reads only the old space's dirty cards, and takes an old object's header as proof of
// it.
void verify_heap(Host& host, const Generations& spaces, const OldSpace& old, bool is_whole, std::string_view when);

}  // namespace dewar::gc
