// Calling the JNI function of a native method.
#pragma once

#include "runtime/natives.h"

namespace dewar::jni {

// A binding that calls `function` with this method's arguments. Its `function` field is the plan of that call.
NativeBinding binding_for(const Method& method, void* function);
bool calls_jni_function(const NativeBinding& binding);

}  // namespace dewar::jni
