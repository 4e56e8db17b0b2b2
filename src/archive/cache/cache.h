// The application cache, as the VM's start and end see it. See docs/cache.md.
#pragma once

#include <string>

#include "base/digest.h"
#include "runtime/threads/thread.h"

namespace dewar {

// Once the arguments are parsed; before any class is defined and before the compiler starts.
void open_cache(const std::string& java_home);
// The build_identity(), once the cache has been opened. -Xshare:off makes no difference.
const Digest& this_build();
// Where the user's cache keeps this build's stand-in for a file of the JDK home.
std::string remade_file(const std::string& folder, std::string_view suffix);
// Once the VM is up.
void start_saving_periodically();
// When the other threads have been stopped for good: starts a writer if this run learned enough.
void close_cache(Thread& thread);

}  // namespace dewar
