#pragma once

#include <jni.h>

namespace dewar {

// The process's one VM.
JavaVM* java_vm();

}  // namespace dewar
