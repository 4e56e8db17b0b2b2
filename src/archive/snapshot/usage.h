// What a training run used of java.base, so that the snapshot can hold it loaded, linked and translated. As text: a
// line with each class's name, then, for each method that ran, a space, its number, a space and a 0 or 1 for each site.
#pragma once

#include <string>
#include <string_view>

#include "runtime/threads/thread.h"

namespace dewar {

std::string describe_usage();

// Initialises nothing. What this JDK lacks is skipped, since the list may come from an earlier update.
Throws<void> prepare_usage(Thread& thread, std::string_view usage);

}  // namespace dewar
