// The agent's module is added when it is wanted, so that the boot snapshot's module graph serves these runs too.
#include "services/management_agent.h"

#include <algorithm>

#include "base/arguments.h"
#include "runtime/calls.h"
#include "runtime/classes/loaders.h"
#include "runtime/classes/modules.h"
#include "runtime/objects/strings.h"

namespace dewar {
namespace {

Throws<Class*> load_agent(Thread& thread) {
  TRY(load_module(thread, "jdk.management.agent"));
  return load_class(thread, bootstrap_loader(), "jdk/internal/agent/Agent");
}

Throws<Slot> call_agent(Thread& thread, std::string_view name, std::string_view descriptor = "()V") {
  return call_static(thread, TRY(load_agent(thread)), name, descriptor);
}

}  // namespace

Throws<void> start_requested_management_agent(Thread& thread) {
  const auto configures_it = [](const Property& each) { return each.key.starts_with("com.sun.management"); };
  if (std::ranges::any_of(vm_arguments.properties, configures_it)) TRY(call_agent(thread, "startAgent"));
  return {};
}

Throws<void> start_local_management_agent(Thread& thread) {
  TRY(call_agent(thread, "startLocalManagementAgent"));
  return {};
}

Throws<void> start_remote_management_agent(Thread& thread, std::string_view settings) {
  Class* agent = TRY(load_agent(thread));
  Object* text = TRY(new_string(thread, settings));
  TRY(call_static(thread, agent, "startRemoteManagementAgent", "(Ljava/lang/String;)V", {text}));
  return {};
}

Throws<void> stop_remote_management_agent(Thread& thread) {
  TRY(call_agent(thread, "stopRemoteManagementAgent"));
  return {};
}

Throws<std::string> management_agent_status(Thread& thread) {
  return text_of(TRY(call_agent(thread, "getManagementAgentStatus", "()Ljava/lang/String;")).as<Object*>());
}

}  // namespace dewar
