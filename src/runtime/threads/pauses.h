// The lock behind pauses and the list of threads.
#pragma once

#include "runtime/threads/thread.h"

namespace dewar {

// While it is held no other thread pauses, attaches or detaches. Taking it is a safepoint; holding and releasing it
// reach none. It may nest.
class WorldLock {
 public:
  explicit WorldLock(Thread& thread);
  ~WorldLock();
  WorldLock(const WorldLock&) = delete;
  WorldLock& operator=(const WorldLock&) = delete;

 private:
  bool is_outermost_;
};

// Under the WorldLock.
void link_thread(Thread& thread);
void unlink_thread(Thread& thread);

// Under the WorldLock: runs `work`, which reaches no safepoint, while another thread is Safe. The rest keep running.
void run_in_handshake(Thread& target, FunctionRef<void()> work);

// Makes the thread's next poll take the slow path. For the thread itself, or under the WorldLock.
void request_poll(Thread& thread);

}  // namespace dewar
