// The java.lang.reflect objects for fields and methods.
#pragma once

#include "model/class.h"
#include "runtime/threads/thread.h"

namespace dewar {

Throws<Object*> reflect_method(Thread& thread, Method* method);  // A Method, or a Constructor.
Throws<Object*> reflect_field(Thread& thread, Field* field);
Method* method_of_reflected(Object* executable);
Field* field_of_reflected(Object* field);

}  // namespace dewar
