// Calling Java from C++.
#pragma once

#include <initializer_list>

#include "model/known.h"
#include "runtime/upcalls.h"

namespace dewar {

inline Throws<Slot> call(Thread& thread, Method* method, std::initializer_list<Slot> arguments) {
  return call_method(thread, method, {arguments.begin(), arguments.size()});
}

// Selects the override for the receiver, `arguments[0]`; raises NullPointerException if that is null.
Throws<Slot> call_virtual(Thread& thread, Method* method, std::span<const Slot> arguments);
inline Throws<Slot> call_virtual(Thread& thread, Method* method, std::initializer_list<Slot> arguments) {
  return call_virtual(thread, method, std::span(arguments.begin(), arguments.size()));
}

// Initialises the class, then calls its own static method. Reference arguments are kept rooted meanwhile.
Throws<Slot> call_static(Thread& thread, Class* klass, std::string_view name, std::string_view descriptor,
                         std::initializer_list<Slot> arguments = {});
// Initialises the class, allocates and runs a constructor. Reference arguments are kept rooted meanwhile.
Throws<Object*> construct(Thread& thread, Class* klass, std::string_view descriptor,
                          std::initializer_list<Slot> arguments = {});

}  // namespace dewar
