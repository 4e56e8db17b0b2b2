// The services' share of the Signal Dispatcher. They have no thread until a tool asks, and a short run never meets
// them.
#include "base/options.h"
#include "base/system.h"
#include "runtime/service_hooks.h"
#include "runtime/threads/details.h"
#include "services/attach/listener.h"
#include "services/counters/counters.h"
#include "services/thread_dump.h"

namespace dewar {
namespace {

constexpr int64_t kInterval = 50'000'000;  // Also the age at which the process shows itself.

bool has_started = false;
bool has_come_of_age = false;

}  // namespace

int64_t tend_services(Thread& thread) {
  // Under -Xrs, the signal with which a tool asks would end the process.
  if (!std::exchange(has_started, true) && (options.StartAttachListener || options.ReduceSignalUsage)) {
    start_attach_listener(thread);
  }
  if (const int64_t age = uptime_nanoseconds(); age < kInterval) return deadline_after(kInterval - age);
  if (!std::exchange(has_come_of_age, true)) remove_stale_attach_socket(thread);
  return publish_counters(thread) ? deadline_after(kInterval) : kNoDeadline;
}

void answer_quit_signal(Thread& thread) {
  if (!is_attach_requested(thread) || !start_attach_listener(thread)) print_thread_dump(thread);
}

}  // namespace dewar
