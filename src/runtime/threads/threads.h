// The set of attached threads, their births and deaths, and pauses.
#pragma once

#include <string_view>

#include "runtime/threads/thread.h"

namespace dewar {

// Installs the signal handlers (crash report, SIGQUIT, memory faults). Before any thread attaches.
void initialize_threads();
// What the heap sees of the runtime.
Host& heap_host();

// Gives the calling native thread a Thread, Running and as yet without a java.lang.Thread. Null if memory is short.
Thread* attach_native_thread();
// Makes its java.lang.Thread. A null `group` is the main group; the first call creates the system and main groups.
Throws<void> create_java_thread_object(Thread& thread, Object* group, std::string_view name, bool daemon);
// Ends the Java thread if there is one (uncaught exception, Thread.exit, monitors, joiners), then frees the Thread.
void detach_thread(Thread& thread);
// Starts one of the VM's own threads: attached, Running, and invisible to Java.
bool start_internal_thread(const char* name, size_t stack_bytes, void (*body)(Thread&));
// Starts the thread that hands signals to Java, once the library is up.
Throws<void> start_signal_dispatcher(Thread& thread);
// Returns once the caller is the only thread that is not a daemon.
void wait_for_other_user_threads(Thread& thread);
// Stops every other thread for good, at its next poll or return from native code.
void stop_other_threads_forever(Thread& thread);

// Runs `work` on this thread while all others are Safe. `work` reaches no safepoint, and none is reached after it.
// It may nest.
void run_in_pause(Thread& thread, FunctionRef<void()> work);
// Inside a pause, or under the WorldLock.
void for_each_thread(FunctionRef<void(Thread&)> visit);

// The heap's pending references, for the library's Reference Handler.
void wait_for_pending_references(Thread& thread);

}  // namespace dewar
