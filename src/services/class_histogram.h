#pragma once

#include <string>

namespace dewar {

struct Thread;

// The number and size of each class's objects, as `jmap -histo` prints them.
std::string class_histogram(Thread& thread, bool collects_first);

}  // namespace dewar
