// The JDK's JMX agent, jdk.internal.agent.Agent.
#pragma once

#include <string>

#include "runtime/threads/thread.h"

namespace dewar {

// If a property on the command line configures it.
Throws<void> start_requested_management_agent(Thread& thread);
Throws<void> start_local_management_agent(Thread& thread);
// The settings are "property=value", with commas between.
Throws<void> start_remote_management_agent(Thread& thread, std::string_view settings);
Throws<void> stop_remote_management_agent(Thread& thread);
Throws<std::string> management_agent_status(Thread& thread);

}  // namespace dewar
