// The compression functions of MD5, SHA-1, SHA-2 and SHA-3, by Nettle, which picks its code for the processor.
#include <nettle/md5.h>
#include <nettle/sha1.h>
#include <nettle/sha2.h>
#include <nettle/sha3.h>

#include <cstring>

#include "jdk/builtins/intrinsic.h"
#include "jdk/library_objects.h"

namespace dewar {
namespace {

// Given whole blocks, a context with an empty buffer changes nothing but its state and count.
template <typename Context, void (*Update)(Context*, size_t, const uint8_t*)>
struct Digest {
  static constexpr int32_t kBlockBytes = sizeof(Context::block);

  static void compress(Object* digest, const uint8_t* blocks, size_t size) {
    static constinit LibraryField field{"state"};
    void* state = as_array(field.get(digest))->elements<char>();
    Context context;
    std::memcpy(context.state, state, sizeof context.state);
    context.index = 0;
    Update(&context, size, blocks);
    std::memcpy(state, context.state, sizeof context.state);
  }

  static Slot compress_one(Object* digest, Array* bytes, int32_t start) {
    if (!has_range(bytes, start, kBlockBytes)) return kDeclined;
    compress(digest, bytes->elements<uint8_t>() + start, kBlockBytes);
    return kDone;
  }

  // Every block that starts at or before `last`; gives the end of the last one.
  static int32_t compress_many(Thread& thread, Held<Object> digest, Held<Array> bytes, int32_t start, int32_t last) {
    if (start < 0 || last < start || !has_range(bytes, last, kBlockBytes)) return kDeclined;
    const int32_t size = (last - start + kBlockBytes) / kBlockBytes * kBlockBytes;
    in_pieces(thread, size,
              [&](size_t done, size_t piece) { compress(digest, bytes->elements<uint8_t>() + start + done, piece); });
    return start + size;
  }
};

using Md5 = Digest<md5_ctx, md5_update>;
using Sha1 = Digest<sha1_ctx, sha1_update>;
using Sha256 = Digest<sha256_ctx, sha256_update>;
using Sha512 = Digest<sha512_ctx, sha512_update>;

constexpr std::string_view kMd5 = "sun/security/provider/MD5";
constexpr std::string_view kSha1 = "sun/security/provider/SHA";
constexpr std::string_view kSha256 = "sun/security/provider/SHA2";
constexpr std::string_view kSha512 = "sun/security/provider/SHA5";

int32_t compress_many(Thread& thread, Held<Object> digest, Held<Array> bytes, int32_t start, int32_t last) {
  const Class* klass = digest->klass();
  if (klass->super->name() == kSha256) return Sha256::compress_many(thread, digest, bytes, start, last);
  if (klass->super->name() == kSha512) return Sha512::compress_many(thread, digest, bytes, start, last);
  if (klass->name() == kSha1) return Sha1::compress_many(thread, digest, bytes, start, last);
  if (klass->name() == kMd5) return Md5::compress_many(thread, digest, bytes, start, last);
  return kDeclined;
}

Slot permute(Array* lanes) {
  if (!has_range<int64_t>(lanes, 0, SHA3_STATE_LENGTH)) return kDeclined;
  sha3_permute(lanes->elements<sha3_state>());
  return kDone;
}

constexpr Builtin kIntrinsics[] = {
    {kMd5, "implCompress0", "([BI)V", leaf_intrinsic<&Md5::compress_one, Writes::Anything>},
    {kSha1, "implCompress0", "([BI)V", leaf_intrinsic<&Sha1::compress_one, Writes::Anything>},
    {kSha256, "implCompress0", "([BI)V", leaf_intrinsic<&Sha256::compress_one, Writes::Anything>},
    {kSha512, "implCompress0", "([BI)V", leaf_intrinsic<&Sha512::compress_one, Writes::Anything>},
    {"sun/security/provider/SHA3", "keccak", "([J)V", leaf_intrinsic<&permute, Writes::Anything>},
    {"sun/security/provider/DigestBase", "implCompressMultiBlock0", "([BII)I", intrinsic<&compress_many>},
};

}  // namespace

void register_digest_intrinsics() { register_builtins(kIntrinsics); }

}  // namespace dewar
