#include "jdk/boot/process.h"

#include "archive/cache/cache.h"
#include "jdk/jvmti/agents.h"
#include "runtime/threads/threads.h"
#include "services/published_files.h"

namespace dewar {

void wind_down(Thread& thread) {
  jvmti::announce_death(thread);
  stop_other_threads_forever(thread);
  withdraw_published_files();
  heap::report_at_exit();
  close_cache(thread);
}

// Native libraries count on exit() to flush their streams and run their handlers. No Java code may run meanwhile, since
// it could call into a library that has been torn down; and of two threads that halt at once, only one gets past the
// stop.
void halt(Thread& thread, int status) {
  wind_down(thread);
  thread.become_safe();
  exit_process(status);
}

}  // namespace dewar
