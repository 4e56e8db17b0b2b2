// Quicker natives for the inflaters that java.util.zip.ZipFile keeps to itself.
#pragma once

#include "model/members.h"

namespace dewar {

// What to bind to a native method: its JNI function, or one that wraps it.
void* with_jar_inflation(const Method& method, void* function);

}  // namespace dewar
