// A JVMTI environment: one agent's capabilities, callbacks and enabled events. To add a feature, give it a file with an
// `add_*_functions`, and list its capability and events in environment.cpp.
#pragma once

#include <jvmti.h>

#include <string>
#include <vector>

#include "jdk/entry.h"

namespace dewar {
struct Module;
}

namespace dewar::jvmti {

// Never freed, so a thread that sends an event needs no lock.
struct Environment : jvmtiEnv {
  Environment* next = nullptr;  // In the order of creation.
  jvmtiCapabilities capabilities{};
  jvmtiEventCallbacks callbacks{};
  uint64_t enabled_events = 0;
  const void* storage = nullptr;
  const std::vector<std::string>* native_prefixes = nullptr;  // Replaced whole, and never freed.
};

inline Environment& environment_of(jvmtiEnv* env) { return *static_cast<Environment*>(env); }

extern jvmtiPhase phase;

void for_each_environment(FunctionRef<void(Environment&)> visit);
// Those that have enabled the event and have a callback for it.
void for_each_listener(jvmtiEvent event, FunctionRef<void(Environment&)> visit);
// Runs an agent's code, Safe and with local references of its own. An exception that it leaves is dropped.
void call_agent(Thread& thread, FunctionRef<void()> body);
// For a function of the live phase: runs `body` in the Running state. An exception that it leaves is dropped.
jvmtiError in_live_vm(FunctionRef<jvmtiError(Thread&)> body);

// Null if the package is in none.
Module* named_module_of(const Loader& loader, std::string_view package_name);

void add_class_functions(jvmtiInterface_1_& table);
void add_prefix_functions(jvmtiInterface_1_& table);
void add_transformation_functions(jvmtiInterface_1_& table);

}  // namespace dewar::jvmti
