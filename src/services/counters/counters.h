#pragma once

namespace dewar {

struct Thread;

// Samples the VM's figures into the file that jps and jstat read. False if there is no file, now or later.
bool publish_counters(Thread& thread);

}  // namespace dewar
