// Classes that the VM writes for itself.
#pragma once

#include "runtime/classes/loaders.h"

namespace dewar {

// It is hidden, and may have names that a class file may not.
Throws<Class*> define_vm_class(Thread& thread, Definition definition);

}  // namespace dewar
