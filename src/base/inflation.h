// Decompression of a whole stream at once, which is some three times as fast as zlib's piecemeal kind.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

namespace dewar {

// The size of the contents. Nothing unless `deflated` is exactly one raw DEFLATE stream and its contents fit.
std::optional<size_t> inflate_whole(std::span<const uint8_t> deflated, std::span<uint8_t> contents);

}  // namespace dewar
