// The part of a thread that generated code never reads, but for probes. See docs/threads.md.
#pragma once

#include <span>

#include "base/random.h"
#include "model/known.h"
#include "runtime/threads/contention.h"
#include "runtime/threads/event.h"
#include "runtime/threads/thread.h"

namespace dewar {

class Monitor;
class ThreadQueue;
namespace races {
struct Strand;
}

// java.lang.Thread.threadStatus: combinations of JVMTI's thread state flags.
enum class ThreadStatus : uint32_t {
  New = 0,
  Terminated = 0x2,
  Runnable = 0x5,
  Sleeping = 0xe1,
  Waiting = 0x191,
  TimedWaiting = 0x1a1,
  Parked = 0x291,
  TimedParked = 0x2a1,
  Blocked = 0x401,
};

struct ThreadDetails {
  // The list of attached threads, under the WorldLock.
  Thread* next = nullptr;
  Thread* previous = nullptr;

  std::span<std::byte> mapping;  // The signal stack, the interpreter's stack and the JNI locals.
  size_t stack_bytes = 0;        // Of native stack, as asked for.
  bool uses_signal_stack = false;

  void (*body)(Thread&) = nullptr;  // Null if the VM did not start the native thread.
  const char* internal_name = nullptr;
  int kernel_id = 0;  // 0 until the native thread runs.
  int64_t birth_nanoseconds = 0;
  bool is_alive = false;  // As a Java thread: it is counted and listed.
  bool is_daemon = false;
  bool is_user = false;  // The VM waits for it before it ends.
  bool is_exiting = false;

  // Written by others only inside a pause.
  Object* pending_stop = nullptr;
  bool is_suspended = false;

  uint32_t in_handshake = 0;  // 1 while the holder of the WorldLock wants this thread stopped.
  bool uses_reserved_stack = false;

  Event permit;             // LockSupport's.
  Event wakeup;             // For every other wait. A signal means only "look again".
  bool is_blocked = false;  // Safe because it waits in the VM, rather than because it runs native code.

  Monitor* monitor = nullptr;  // The one it is entering or waiting on, which is therefore not deflated.
  // Its place in one of that monitor's queues, under the monitor's queue lock.
  ThreadQueue* queue = nullptr;
  Thread* next_in_queue = nullptr;
  Thread* previous_in_queue = nullptr;
  uint32_t owned_monitors = 0;  // Inflated ones.

  int64_t blocked_count = 0;
  int64_t waited_count = 0;
  ContentionTimes contention;
  Random hashes;
  races::Strand* strand = nullptr;  // In a run with probes, once it runs Java code.
};

// These three need the Running state, and accept a thread that has no java.lang.Thread.
inline ThreadStatus status_of(Thread& thread) {
  if (thread.java_thread == nullptr) return ThreadStatus::Runnable;
  return load_relaxed(field_of<ThreadStatus>(thread.java_thread, KnownField::Thread_threadStatus));
}
inline void set_status(Thread& thread, ThreadStatus status) {
  if (thread.java_thread == nullptr) return;
  constexpr uint32_t kAnyWait = 0x80;
  thread.details->contention.change_to(status == ThreadStatus::Blocked                   ? Delay::Blocked
                                       : (static_cast<uint32_t>(status) & kAnyWait) != 0 ? Delay::Waiting
                                                                                         : Delay::None);
  store_release(field_of<ThreadStatus>(thread.java_thread, KnownField::Thread_threadStatus), status);
}
// Whether an interrupt or a stop should end its wait.
inline bool is_disturbed(Thread& thread) {
  return thread.has_undelivered_exception() ||
         (thread.java_thread != nullptr &&
          load_acquire(field_of<bool>(thread.java_thread, KnownField::Thread_interrupted)));
}

// Null unless it is alive. Outside a pause it may end at any time, but its record is never freed, only reused: so
// signalling its events is always safe.
inline Thread* thread_of_java_thread(Object* java_thread) {
  return load_acquire(field_of<Thread*>(java_thread, KnownField::Thread_eetop));
}

// A SafeRegion for a wait that may be long. It tells a waiting pause at once that the thread is Safe.
class BlockedRegion {
 public:
  explicit BlockedRegion(Thread& thread);
  ~BlockedRegion();
  BlockedRegion(const BlockedRegion&) = delete;
  BlockedRegion& operator=(const BlockedRegion&) = delete;

 private:
  Thread& thread_;
};

// Sleeps, Safe, on one of the thread's own events. False if the deadline came first.
inline bool await(Thread& thread, Event& event, int64_t deadline = kNoDeadline, Spin first = Spin::IfItPays) {
  const BlockedRegion blocked(thread);
  return event.take(deadline, first);
}

}  // namespace dewar
