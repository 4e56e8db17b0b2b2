// Agents' libraries, and the events of the VM's life. All of these are called Running.
#pragma once

#include <jni.h>

#include <expected>
#include <string>

namespace dewar {
struct Thread;
}

namespace dewar::jvmti {

// Whether the command line names any that may want to see the first classes. Unlike the rest, it needs no thread.
bool has_agents_that_watch_startup();
// Before the library starts. The error is the text to print.
std::expected<void, std::string> load_startup_agents(Thread& thread);
void announce_start(Thread& thread);  // The module system is up.
void announce_live(Thread& thread);   // Java agents run their `premain` here.
void announce_death(Thread& thread);

// The name that a native method had before agents wrapped it.
std::string_view without_native_prefixes(std::string_view name);

// For GetEnv, which is called Safe or on a thread that is not attached.
bool is_version(jint version);
jint new_environment(jint version, void** result);

}  // namespace dewar::jvmti
