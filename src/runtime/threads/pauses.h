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

// Makes the thread's next poll take the slow path. For the thread itself, or inside a pause.
void request_poll(Thread& thread);

}  // namespace dewar
