// Heap dumps in HPROF.
#pragma once

#include <cstdint>
#include <expected>
#include <string>

namespace dewar {

struct Thread;

struct HeapDumpRequest {
  std::string path;
  bool collects_first = true;
  int gzip_level = 0;
};

struct HeapDumpSummary {
  uint64_t bytes;
  int64_t nanoseconds;
};
using HeapDumpResult = std::expected<HeapDumpSummary, std::string>;  // The error is the system's reason.

// Makes a new file that only its owner can read, and leaves none if it fails.
HeapDumpResult dump_heap(Thread& thread, const HeapDumpRequest& request);

// The lines that users know from HotSpot, before and after.
std::string announce_heap_dump(const HeapDumpRequest& request);
std::string describe_heap_dump(const HeapDumpRequest& request, const HeapDumpResult& result);

}  // namespace dewar
