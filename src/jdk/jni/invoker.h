// Calling the JNI function of a native method.
#pragma once

#include "runtime/natives.h"

namespace dewar::jni {

// A binding that calls `function` with this method's arguments.
NativeBinding binding_for(const Method& method, void* function);

}  // namespace dewar::jni
