// Reads log files, oldest first, and hands their lines to the parser that understands them.
#pragma once

#include <expected>
#include <span>
#include <string>
#include <vector>

#include "tool/gcview/summary.h"

namespace dewar::tool::gcview {

struct StrangeLine {
  std::string file;
  uint64_t number = 0;
  std::string text;  // Its start, if it is long.
};

struct Log {
  Summary summary;
  std::vector<std::string> files;         // In the order read.
  uint64_t lines = 0, strange_lines = 0;  // An empty line is not strange.
  std::vector<StrangeLine> first_strange_lines;
  std::vector<std::string> warnings;
};

// A path of "-" is standard input. Draws a progress bar if standard error is a terminal.
std::expected<Log, std::string> read_log(std::span<char* const> paths);

}  // namespace dewar::tool::gcview
