// What the runtime tells the monitoring services, which define these functions.
#pragma once

#include <cstdint>
#include <string_view>

namespace dewar {

struct Thread;

// On the Signal Dispatcher's thread. The first does what is due, and returns the deadline of its next call.
int64_t tend_services(Thread& thread);
void answer_quit_signal(Thread& thread);

// Inside a pause: the first at its start, if it may collect; the second after each collection.
void note_usage_before_collection();
void note_collection();

// Before the VM raises the error. It may end the process.
void report_out_of_memory(Thread& thread, std::string_view message);

}  // namespace dewar
