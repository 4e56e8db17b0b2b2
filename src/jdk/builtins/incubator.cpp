// The natives behind the incubator modules of JDK 17.
#include "jdk/builtin.h"
#include "runtime/objects/exceptions.h"

namespace dewar {
namespace {

// The library's Java code stands in for every vector operation, so any width is right. This is that of AVX2.
int32_t most_lanes(Thread& /*thread*/, Object* element_mirror) {
  constexpr int32_t kVectorBytes = 32;
  const Class* element = class_of_mirror(element_mirror);
  return element->is_primitive() ? kVectorBytes >> size_shift(element->element_type) : -1;
}

Throws<void> refuse_linker(Thread& thread) {
  return raise(thread, KnownClass::UnsupportedOperationException,
               "Dewar does not implement jdk.incubator.foreign.CLinker");
}

constexpr Builtin kBuiltins[] = {
    {"jdk/internal/vm/vector/VectorSupport", "registerNatives", {}, builtin<&do_nothing>},
    {"jdk/internal/vm/vector/VectorSupport", "getMaxLaneCount", {}, builtin<&most_lanes>},
    {"jdk/internal/foreign/abi/ProgrammableInvoker", "registerNatives", {}, builtin<&refuse_linker>},
    {"jdk/internal/foreign/abi/ProgrammableUpcallHandler", "registerNatives", {}, builtin<&refuse_linker>},
};

}  // namespace

void register_incubator_builtins() { register_builtins(kBuiltins); }

}  // namespace dewar
