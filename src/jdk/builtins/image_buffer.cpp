// The library would load libjimage, and libstdc++ with it, only to learn that the VM has not mapped the module image.

#include "jdk/builtin.h"

namespace dewar {
namespace {

Object* no_mapping(Thread& /*thread*/) { return nullptr; }

constexpr Builtin kBuiltins[] = {
    {"jdk/internal/jimage/NativeImageBuffer", "<clinit>", {}, builtin<&do_nothing>},
    {"jdk/internal/jimage/NativeImageBuffer", "getNativeMap", {}, builtin<&no_mapping>},
};

}  // namespace

void register_image_buffer_builtins() { register_builtins(kBuiltins); }

}  // namespace dewar
