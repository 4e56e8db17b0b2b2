// The file /tmp/hsperfdata_USER/PID, in which jps and jstat read a VM's counters.
#pragma once

#include <cstdint>
#include <expected>
#include <span>
#include <string>

namespace dewar {

struct Counter {
  enum class Units : uint8_t { None = 1, Bytes, Ticks, Events, Text, Hertz };
  enum class Change : uint8_t { Never = 1, Rises, Varies };

  std::string_view group;  // The start of the name.
  std::string_view name;
  Units units;
  Change change;
  int64_t number = 0;
  std::string_view text;
};

// These two are called Safe, because a write to a mapped file can wait for the disk.

// The first call makes the file; every call gives the same counters in the same order. False if there is no file.
bool write_counter_file(std::span<const Counter> counters);

// Maps the file of a process. An empty `user` is whoever runs it. The error says why there is none.
std::expected<std::span<std::byte>, std::string> map_counter_file(int process, std::string_view user);

}  // namespace dewar
