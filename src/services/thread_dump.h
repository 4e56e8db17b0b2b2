// Every thread's stack and locks, and any deadlocks, in the format that tools know from HotSpot.
#pragma once

#include <string>

namespace dewar {

struct Thread;

struct ThreadDumpDetail {
  bool synchronizers = false;  // Walks the heap.
  bool allocation = false;
};

std::string dump_threads(Thread& thread, ThreadDumpDetail detail);
// To standard output.
void print_thread_dump(Thread& thread);

}  // namespace dewar
