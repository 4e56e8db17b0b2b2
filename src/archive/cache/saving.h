// The writer's work.
#pragma once

#include <string>

#include "runtime/threads/thread.h"

namespace dewar {

// Merges what this run has learned into the program's file, and keeps its folder, if it is given, under the size limit.
bool save_cache(Thread& thread, const std::string& program, const std::string& folder);

}  // namespace dewar
