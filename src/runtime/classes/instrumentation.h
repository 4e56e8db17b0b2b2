// What the definition of classes asks of agents. The JDK interface defines the function.
#pragma once

#include <vector>

#include "model/class.h"
#include "runtime/threads/thread.h"

namespace dewar {

// Set for good once an agent watches class files or redefines a class. From then on the run takes no checks, register
// forms or compiled code from the cache, and saves nothing.
inline constinit bool is_instrumented = false;

struct ClassFileOffer {
  Loader* loader;
  std::string_view name;  // Empty if the definer gave none.
  Object* protection_domain;
  Bytes file;
  Class* redefined = nullptr;
  bool is_retransformation = false;
};

struct TransformedFile {
  std::vector<uint8_t> file;
  std::vector<uint8_t> base;  // Before the agents that can retransform had their turn.
  bool is_changed = false;
};

// Runs the agents, and so any Java code. The caller keeps the loader alive.
TransformedFile offer_class_file(Thread& thread, const ClassFileOffer& offer);

}  // namespace dewar
