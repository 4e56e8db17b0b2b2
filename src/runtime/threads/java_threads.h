// The Java half of a thread's life: java.lang.Thread's start, end, stop and suspension, and the counts of them.
#pragma once

#include <string>

#include "runtime/threads/thread.h"

namespace dewar {

// Makes a java.lang.Thread of the snapshot the calling thread's own.
void adopt_java_thread(Thread& thread, Object* java_thread);
// Thread.start0().
Throws<void> start_java_thread(Thread& thread, Object* java_thread);
// Starts a daemon of the system group that Java can see but whose body is C++.
Throws<void> start_service_thread(Thread& thread, std::string_view name, void (*body)(Thread&));
// Dispatches an uncaught exception, calls Thread.exit(), releases monitors and wakes the joiners.
void end_java_thread(Thread& thread);
// A thread that the VM waits for has detached.
void user_thread_left();

Throws<void> stop_java_thread(Thread& thread, Object* java_thread, Object* throwable);
void suspend_java_thread(Thread& thread, Object* java_thread);
void resume_java_thread(Thread& thread, Object* java_thread);

// For the caller's own thread, or under the WorldLock. No safepoint.
std::string name_of(const Thread& thread);
int64_t java_id_of(const Thread& thread);  // Thread.getId()
// Under the WorldLock: the threads that are alive as Java sees it, oldest first.
void for_each_java_thread(FunctionRef<void(Thread&)> visit);

struct ThreadCounts {
  int64_t started, live, daemons, peak;
};
ThreadCounts thread_counts();
void reset_peak_thread_count();

}  // namespace dewar
