// Whole reads and writes, without stdio.
#include "base/files.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>

#include "base/sizes.h"

namespace dewar {

std::optional<std::string> read_text_file(const std::string& path) {
  constexpr size_t kLongestText = 16 * kMiB;
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return std::nullopt;
  std::string text;
  ssize_t count = 0;
  do {
    char block[kPageSize];
    count = TEMP_FAILURE_RETRY(read(descriptor, block, sizeof block));
    if (count > 0) text.append(block, count);
  } while (count > 0 && text.size() <= kLongestText);
  close(descriptor);
  if (count != 0) return std::nullopt;
  return text;
}

void write_fully(int descriptor, std::string_view text) {
  while (!text.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(write(descriptor, text.data(), text.size()));
    if (count <= 0) return;
    text.remove_prefix(count);
  }
}

}  // namespace dewar
