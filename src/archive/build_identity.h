// Which build a snapshot or a cache belongs to.
#pragma once

#include <string>

#include "base/digest.h"

namespace dewar {

// Of this libjvm.so and the class library beneath it. It depends on no path and no file time. Only the first call,
// which is made before there are other threads, looks at the JDK.
const Digest& build_identity(const std::string& java_home);

}  // namespace dewar
