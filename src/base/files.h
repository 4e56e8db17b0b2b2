// Whole reads and writes, without stdio.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace dewar {

// Works for pipes and for files under /proc too. Empty if the file cannot be read, or is longer than any text that
// the VM has a use for (16 MiB).
std::optional<std::string> read_text_file(const std::string& path);

// Async-signal-safe. Gives up at an error.
void write_fully(int descriptor, std::string_view text);

}  // namespace dewar
