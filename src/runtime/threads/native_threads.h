// The native half of a thread's life: its record, its stacks and its pthread.
#pragma once

#include <string_view>

#include "runtime/threads/thread.h"

namespace dewar {

// A Safe thread that is on no list and has no native thread. A `stack_bytes` of 0 is -Xss. Null if memory is short.
Thread* new_thread(size_t stack_bytes);
// For a thread that is on no list.
void delete_thread(Thread& thread);
// Runs `body` on a new native thread, then detaches it. A thread without a java.lang.Thread links itself; any other
// is linked already.
bool launch_thread(Thread& thread, void (*body)(Thread&));

// Inside a pause.
Thread& thread_with_id(uint32_t id);
// Under the WorldLock: what the threads that have detached allocated.
uint64_t bytes_allocated_by_ended_threads();

enum class CpuTime : uint8_t { User, UserAndSystem };
// For the caller's own thread, or under the WorldLock.
int64_t cpu_nanoseconds(const Thread& thread, CpuTime kind);
// The name that `top` and debuggers show for the calling thread.
void set_native_thread_name(std::string_view name);

}  // namespace dewar
