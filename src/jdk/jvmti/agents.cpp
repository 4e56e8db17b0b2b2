// Finds agents' libraries and calls their entry points. A Java agent is an option of the JDK's libinstrument.
#include "jdk/jvmti/agents.h"

#include <dlfcn.h>

#include <algorithm>

#include "base/arguments.h"
#include "base/format.h"
#include "base/text.h"
#include "jdk/boot/home.h"
#include "jdk/boot/invocation.h"
#include "jdk/jshell/engine.h"
#include "jdk/jvmti/environment.h"
#include "runtime/classes/modules.h"
#include "runtime/objects/exceptions.h"
#include "services/attach/operations.h"

namespace dewar::jvmti {
namespace {

constexpr std::string_view kJavaAgentLibrary = "instrument";

struct Agent {
  std::string_view library;
  bool is_path;
  std::string_view options;
};

Mutex libraries_lock;
[[clang::no_destroy]] std::vector<void*> libraries GUARDED_BY(libraries_lock);

std::optional<Agent> agent_in(std::string_view argument) {
  if (take_prefix(argument, "-javaagent:")) return Agent{kJavaAgentLibrary, false, argument};
  const bool is_path = take_prefix(argument, "-agentpath:");
  if (!is_path && !take_prefix(argument, "-agentlib:")) return std::nullopt;
  const std::string_view library = take_until(argument, '=');
  return Agent{library, is_path, argument};
}

// Returns what the entry point does. Libraries stay loaded, since the agent may have left callbacks or threads.
std::expected<jint, std::string> start(Thread& thread, const Agent& agent, const char* entry_name) {
  const LocalFrame frame(thread);
  const SafeRegion safe(thread);
  const std::string file = agent.is_path ? std::string(agent.library) : format("lib{}.so", agent.library);
  void* library = agent.is_path ? nullptr : dlopen(format("{}/lib/{}", java_home(), file).c_str(), RTLD_LAZY);
  if (library == nullptr) library = dlopen(file.c_str(), RTLD_LAZY);
  if (library == nullptr)
    return std::unexpected(format("Could not find agent library {}: {}", agent.library, dlerror()));
  auto* entry = reinterpret_cast<jint (*)(JavaVM*, char*, void*)>(dlsym(library, entry_name));
  if (entry == nullptr) {
    return std::unexpected(format("Could not find {} function in the agent library: {}", entry_name, agent.library));
  }
  std::string& options = *new std::string(agent.options);  // Agents keep the pointer.
  const jint status = entry(java_vm(), options.empty() ? nullptr : options.data(), nullptr);
  const Locked locked(libraries_lock);
  if (status == JNI_OK) libraries.push_back(library);
  return status;
}

// Calls `send` for each environment that wants the event.
void announce(Thread& thread, jvmtiEvent event, FunctionRef<void(Environment&)> send) {
  for_each_listener(event, [&](Environment& environment) { call_agent(thread, [&] { send(environment); }); });
}

}  // namespace

bool has_agents_that_watch_startup() {
  return std::ranges::any_of(vm_arguments.given, [](const std::string& argument) {
    const auto agent = agent_in(argument);
    return agent && (agent->library != kJavaAgentLibrary || !is_jshell_runner(agent->options));
  });
}

std::expected<void, std::string> load_startup_agents(Thread& thread) {
  for (const std::string& argument : vm_arguments.given) {
    const auto agent = agent_in(argument);
    if (!agent) continue;
    const auto status = start(thread, *agent, "Agent_OnLoad");
    if (!status) return std::unexpected(status.error());
    if (*status != JNI_OK) return std::unexpected(format("agent library failed to init: {}", agent->library));
  }
  store_release(phase, JVMTI_PHASE_PRIMORDIAL);
  return {};
}

void announce_start(Thread& thread) {
  store_release(phase, JVMTI_PHASE_START);
  announce(thread, JVMTI_EVENT_VM_START, [&](Environment& each) { each.callbacks.VMStart(&each, env_of(thread)); });
}

void announce_live(Thread& thread) {
  store_release(phase, JVMTI_PHASE_LIVE);
  const LocalFrame frame(thread);
  jobject self = new_local(thread, thread.java_thread);
  announce(thread, JVMTI_EVENT_VM_INIT, [&](Environment& each) { each.callbacks.VMInit(&each, env_of(thread), self); });
}

void announce_death(Thread& thread) {
  static bool is_announced = false;
  if (exchange(is_announced, true)) return;
  announce(thread, JVMTI_EVENT_VM_DEATH, [&](Environment& each) { each.callbacks.VMDeath(&each, env_of(thread)); });
  store_release(phase, JVMTI_PHASE_DEAD);
  const auto loaded = [] {
    const Locked locked(libraries_lock);
    return libraries;
  }();
  for (void* library : loaded) {
    auto* unload = reinterpret_cast<void (*)(JavaVM*)>(dlsym(library, "Agent_OnUnload"));
    if (unload != nullptr) call_agent(thread, [&] { unload(java_vm()); });
  }
}

}  // namespace dewar::jvmti

dewar::Throws<std::string> dewar::attach_agent(Thread& thread, std::string_view library, bool is_path,
                                               std::string_view options) {
  if (library == jvmti::kJavaAgentLibrary) TRY(load_module(thread, "java.instrument"));
  const auto status = jvmti::start(thread, {library, is_path, options}, "Agent_OnAttach");
  take_exception(thread);
  return status ? format("return code: {}\n", *status) : status.error() + '\n';
}
