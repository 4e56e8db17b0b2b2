// Whole reads and writes, without stdio.
#include "base/files.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>

#include "base/sizes.h"

namespace dewar {

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

std::optional<std::string> read_text_file(const std::string& path) {
  constexpr size_t kLongestText = 16 * kMiB;
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) return std::nullopt;
  std::string text;
  ssize_t count = 0;
  do {
    char block[kPageSize];
    count = TEMP_FAILURE_RETRY(read(file.number(), block, sizeof block));
    if (count > 0) text.append(block, count);
  } while (count > 0 && text.size() <= kLongestText);
  if (count != 0) return std::nullopt;
  return text;
}

bool write_fully(int descriptor, std::string_view text) {
  while (!text.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(write(descriptor, text.data(), text.size()));
    if (count <= 0) return false;
    text.remove_prefix(count);
  }
  return true;
}

bool read_fully_at(int descriptor, size_t position, void* to, size_t bytes) {
  for (size_t done = 0; done < bytes;) {
    const ssize_t count = TEMP_FAILURE_RETRY(
        pread(descriptor, static_cast<char*>(to) + done, bytes - done, static_cast<off_t>(position + done)));
    if (count <= 0) return false;
    done += count;
  }
  return true;
}

}  // namespace dewar
