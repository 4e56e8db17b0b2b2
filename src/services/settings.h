// The options and properties of a running VM, as tools see and change them.
#pragma once

#include <string>

#include "base/arguments.h"
#include "runtime/threads/thread.h"

namespace dewar {

// Raises IllegalArgumentException if the option cannot take the value now.
Throws<void> set_option(Thread& thread, std::string_view name, std::string_view value, OptionOrigin origin);
// In the form of a properties file.
Throws<std::string> system_properties_text(Thread& thread);
Throws<std::string> agent_properties_text(Thread& thread);

}  // namespace dewar
