// What the machine, or the container, offers this process.
#pragma once

#include <ctime>
#include <string_view>

#include "base/sizes.h"

namespace dewar {

constexpr int64_t nanoseconds_of(const timespec& time) { return (time.tv_sec * 1'000'000'000) + time.tv_nsec; }
int64_t monotonic_nanoseconds();
int64_t wall_clock_nanoseconds();
int64_t uptime_nanoseconds();  // Since the library was loaded.
int64_t thread_processor_nanoseconds();

int available_processors();  // Honours affinity, cgroup quotas and -XX:ActiveProcessorCount.
size_t available_memory();   // Honours cgroup limits and -XX:MaxRAM.
size_t core_cache_bytes();   // The largest cache that one core has to itself.

// As write_message(): async-signal-safe, unless a program that embeds the VM prints for it.
void write_output(std::string_view text);
void write_error(std::string_view text);

}  // namespace dewar
