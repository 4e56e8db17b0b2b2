// Whole reads and writes, without stdio.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace dewar {

// Owns a file descriptor, or none if the number is negative.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  [[nodiscard]] int number() const { return number_; }
  [[nodiscard]] int release() { return std::exchange(number_, -1); }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_ = -1;
};

// Works for pipes and for files under /proc too. Empty if the file cannot be read, or is longer than any text that
// the VM has a use for (16 MiB).
std::optional<std::string> read_text_file(const std::string& path);

// Async-signal-safe. Gives up at an error, and returns false.
bool write_fully(int descriptor, std::string_view text);
// False at an error, or if the file ends first.
bool read_fully_at(int descriptor, size_t position, void* to, size_t bytes);

}  // namespace dewar
