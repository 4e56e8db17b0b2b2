// SHA-256 from Nettle, which uses the processor's SHA instructions if it has them.
#include "base/digest.h"

#include <nettle/sha2.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace dewar {
namespace {

sha256_ctx* as_context(uint64_t* words) { return reinterpret_cast<sha256_ctx*>(words); }

}  // namespace

uint64_t quick_hash(std::span<const uint8_t> bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

Digester::Digester() {
  static_assert(sizeof context_ >= sizeof(sha256_ctx));
  sha256_init(as_context(context_));
}

Digester& Digester::add(std::span<const uint8_t> bytes) {
  if (!bytes.empty()) sha256_update(as_context(context_), bytes.size(), bytes.data());
  return *this;
}

Digest Digester::finish() {
  Digest digest;
  sha256_digest(as_context(context_), sizeof digest.words, reinterpret_cast<uint8_t*>(digest.words));
  return digest;
}

}  // namespace dewar
