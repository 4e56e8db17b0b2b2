// With libdeflate.
#include "base/inflation.h"

#include <libdeflate.h>

#include "base/atomics.h"

namespace dewar {

std::optional<size_t> inflate_whole(std::span<const uint8_t> deflated, std::span<uint8_t> contents) {
  static libdeflate_decompressor* spare = nullptr;
  libdeflate_decompressor* decompressor = exchange(spare, nullptr);
  if (decompressor == nullptr) decompressor = libdeflate_alloc_decompressor();
  if (decompressor == nullptr) return {};
  size_t consumed = 0;
  size_t size = 0;
  const libdeflate_result result = libdeflate_deflate_decompress_ex(decompressor, deflated.data(), deflated.size(),
                                                                    contents.data(), contents.size(), &consumed, &size);
  libdeflate_free_decompressor(exchange(spare, decompressor));
  if (result != LIBDEFLATE_SUCCESS || consumed != deflated.size()) return {};
  return size;
}

}  // namespace dewar
