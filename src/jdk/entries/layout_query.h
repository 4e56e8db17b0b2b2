// How `dewar layout` asks libjvm.so for the layout of a class. Both are always of one build.
#pragma once

#include <jni.h>

#include <cstdint>

namespace dewar {

struct LayoutPart {
  enum class Kind : uint8_t {
    Header,
    Field,
    Injected,  // A field that the VM adds.
    Elements,
    Static,  // Its offset is in the Class object.
    End,     // Its offset is the object's size, and its size the alignment.
  };

  Kind kind;
  uint64_t offset, size;
  const char* holder;  // The texts last for the call.
  const char* name;
  const char* type;
};

using LayoutSink = void(void* context, const LayoutPart* part);
// `length` is an array's. The sink must not call the VM.
using DescribeLayout = void(JNIEnv* env, jclass mirror, jint length, LayoutSink* sink, void* context);

}  // namespace dewar
