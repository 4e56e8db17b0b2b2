// How a compilation holds an object.
#pragma once

#include "model/class.h"
#include "runtime/threads/thread.h"

namespace dewar::compiler {

// An object that the compilation knows. There is one for each object.
struct Handle {
  RootLink link;
  Class* klass;
  // It was reached from this class by fields that keep their value, so a root in the class's owner leaks nothing.
  Class* keeper;
  Root* root = nullptr;           // One that already holds it.
  uint8_t stable_dimensions = 0;  // It is an array whose elements, once set, are constant to this depth.
};

}  // namespace dewar::compiler
