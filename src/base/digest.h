// Hashes of contents.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <type_traits>

namespace dewar {

// XXH3: it finds candidates and accidents, and proves nothing.
uint64_t quick_hash(std::span<const uint8_t> bytes);

// The first 128 bits of SHA-256.
struct Digest {
  uint64_t words[2] = {};

  bool operator==(const Digest&) const = default;
};

class Digester {
 public:
  Digester();

  Digester& add(std::span<const uint8_t> bytes);
  Digester& add(std::string_view text) { return add({reinterpret_cast<const uint8_t*>(text.data()), text.size()}); }
  template <typename T>
    requires std::has_unique_object_representations_v<T>
  Digester& add_value(const T& value) {
    return add({reinterpret_cast<const uint8_t*>(&value), sizeof value});
  }
  Digest finish();

 private:
  uint64_t context_[14];  // Nettle's, whose header stays out of this one.
};

}  // namespace dewar
