// The signals that Java may handle, as jdk.internal.misc.Signal expects them.
#pragma once

#include <cstdint>
#include <string_view>

namespace dewar {

// A handler is the address of a C function, 0 for the default action, or one of these.
inline constexpr intptr_t kSignalRefused = -1, kSignalIgnored = 1, kSignalToJava = 2;

// Returns the previous handler, or kSignalRefused if the VM or the system keeps the signal to itself.
intptr_t register_signal_handler(int signal, intptr_t handler);
bool raise_signal(int signal);
// From a name such as "INT"; -1 if there is none.
int find_signal(std::string_view name);

}  // namespace dewar
