// AES (FIPS 197) by the block and in the modes ECB, CBC and CTR, and GHASH. They work on the library's own key
// schedules and state, so bytecode can take over at any call.
#include "jdk/builtins/x64/vectors.h"
#include "jdk/library_objects.h"

namespace dewar::x64 {
namespace {

constexpr int32_t kBlockBytes = sizeof(Block);
constexpr int kMostRounds = 14;

enum class Direction : uint8_t { Encrypt, Decrypt };

constinit LibraryField aes_schedule{"K"};
constinit LibraryField mode_cipher{"embeddedCipher"};
constinit LibraryField chain_previous{"r"};
constinit LibraryField counter_value{"counter"};
constinit LibraryField counter_stream{"encryptedCounter"};
constinit LibraryField counter_used{"used"};

// Null if the cipher has no key.
Array* schedule_of(Object* aes) {
  Array* schedule = as_array(aes_schedule.get(aes));
  return has_range<int32_t>(schedule, 0, 4 * 11) && schedule->length <= 4 * (kMostRounds + 1) ? schedule : nullptr;
}

// Null also if the mode wraps another cipher.
Array* schedule_in_mode(Object* mode) {
  Object* cipher = mode_cipher.get(mode);
  return cipher->klass()->name() == "com/sun/crypto/provider/AESCrypt" ? schedule_of(cipher) : nullptr;
}

// Several blocks are read before any is written, so the output may not run ahead into the input.
bool can_transform(const Array* input, int32_t input_start, const Array* output, int32_t output_start, int32_t size) {
  return has_range(input, input_start, size) && has_range(output, output_start, size) &&
         (input != output || output_start <= input_start || output_start - input_start >= size);
}

BEGIN_VECTOR_CODE

template <typename V>
V reverse_blocks(V blocks) {
  const V order = spread<V>(_mm_set_epi8(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15));
  if constexpr (sizeof(V) == sizeof(Block)) {
    return _mm_shuffle_epi8(blocks, order);
  } else {
    return _mm256_shuffle_epi8(blocks, order);
  }
}

template <Direction Way>
struct Aes {
  // The library keeps big-endian words, and for decryption it puts the last round's key first.
  explicit Aes(Array* schedule) : rounds((schedule->length / 4) - 1) {
    const Block order = _mm_setr_epi8(3, 2, 1, 0, 7, 6, 5, 4, 11, 10, 9, 8, 15, 14, 13, 12);
    const auto key = [&](int index) {
      return _mm_shuffle_epi8(load<Block>(schedule->elements<Block>() + index), order);
    };
    for (int round = 0; round < rounds; ++round) keys[round] = key(Way == Direction::Encrypt ? round : round + 1);
    keys[rounds] = key(Way == Direction::Encrypt ? rounds : 0);
  }

  static Block round(Block state, Block key) {
    return Way == Direction::Encrypt ? _mm_aesenc_si128(state, key) : _mm_aesdec_si128(state, key);
  }
  static BlockPair round(BlockPair state, BlockPair key) {
    return Way == Direction::Encrypt ? _mm256_aesenc_epi128(state, key) : _mm256_aesdec_epi128(state, key);
  }
  static Block last_round(Block state, Block key) {
    return Way == Direction::Encrypt ? _mm_aesenclast_si128(state, key) : _mm_aesdeclast_si128(state, key);
  }
  static BlockPair last_round(BlockPair state, BlockPair key) {
    return Way == Direction::Encrypt ? _mm256_aesenclast_epi128(state, key) : _mm256_aesdeclast_epi128(state, key);
  }

  // Writes `cipher(input<V>(offset)) ^ mask<V>(offset)` to each offset of `to`. Independent blocks hide the latency.
  template <typename Input, typename Mask>
  [[gnu::always_inline]] void transform(uint8_t* to, size_t size, const Input& input, const Mask& mask) const {
    size_t done = 0;
    const auto run = [&]<typename V, size_t Ways> [[gnu::always_inline]] () {
      for (; done + (Ways * sizeof(V)) <= size; done += Ways * sizeof(V)) {
        V states[Ways];
#pragma unroll
        for (size_t way = 0; way < Ways; ++way)
          states[way] = input.template operator()<V>(done + (way * sizeof(V))) ^ spread<V>(keys[0]);
#pragma clang loop unroll(disable)
        for (int index = 1; index < rounds; ++index) {
#pragma unroll
          for (V& state : states) state = round(state, spread<V>(keys[index]));
        }
#pragma unroll
        for (size_t way = 0; way < Ways; ++way) {
          states[way] =
              last_round(states[way], spread<V>(keys[rounds]) ^ mask.template operator()<V>(done + (way * sizeof(V))));
        }
#pragma unroll
        for (size_t way = 0; way < Ways; ++way) store(to + done + (way * sizeof(V)), states[way]);
      }
    };
    if (has_block_pairs()) run.template operator()<BlockPair, 8>();
    run.template operator()<Block, 8>();
    run.template operator()<Block, 1>();
  }

  void transform_blocks(const uint8_t* from, uint8_t* to, size_t size) const {
    transform(
        to, size, [=]<typename V>(size_t at) { return load<V>(from + at); }, []<typename V>(size_t) { return V{}; });
  }

  int rounds;
  Block keys[kMostRounds + 1];
};

using Encryption = Aes<Direction::Encrypt>;

template <Direction Way>
Slot transform_block(Object* aes, Array* input, int32_t input_start, Array* output, int32_t output_start) {
  Array* schedule = schedule_of(aes);
  if (schedule == nullptr || !has_range(input, input_start, kBlockBytes) ||
      !has_range(output, output_start, kBlockBytes)) {
    return kDeclined;
  }
  Aes<Way>(schedule).transform_blocks(input->elements<uint8_t>() + input_start,
                                      output->elements<uint8_t>() + output_start, kBlockBytes);
  return kDone;
}

// Each mode transforms a piece that is not empty, and keeps its state in the library's object.

template <Direction Way>
void run_code_book(Object* /*mode*/, Array* schedule, const uint8_t* from, uint8_t* to, size_t size) {
  Aes<Way>(schedule).transform_blocks(from, to, size);
}

// Each block waits for the one before. The next plain text goes into the last round's key, so only rounds lie between.
void encrypt_chain(Object* mode, Array* schedule, const uint8_t* from, uint8_t* to, size_t size) {
  const Encryption aes(schedule);
  auto* previous = as_array(chain_previous.get(mode))->elements<uint8_t>();
  Block state = load<Block>(previous) ^ load<Block>(from) ^ aes.keys[0];
  for (size_t done = 0; done < size; done += kBlockBytes) {
    const Block next = done + kBlockBytes < size ? load<Block>(from + done + kBlockBytes) ^ aes.keys[0] : Block{};
#pragma clang loop unroll(disable)
    for (int index = 1; index < aes.rounds; ++index) state = Encryption::round(state, aes.keys[index]);
    state = Encryption::last_round(state, aes.keys[aes.rounds] ^ next);
    store(to + done, state ^ next);
  }
  store(previous, state);
}

void decrypt_chain(Object* mode, Array* schedule, const uint8_t* from, uint8_t* to, size_t size) {
  auto* kept = as_array(chain_previous.get(mode))->elements<uint8_t>();
  // The output may overwrite the input, so each mask takes its first block from the mask before.
  Block previous = load<Block>(kept);
  Aes<Direction::Decrypt>(schedule).transform(
      to, size, [=]<typename V>(size_t at) { return load<V>(from + at); },
      [&]<typename V>(size_t at) -> V {
        const Block earlier = std::exchange(previous, load<Block>(from + at + sizeof(V) - kBlockBytes));
        if constexpr (sizeof(V) == sizeof(Block)) {
          return earlier;
        } else {
          return _mm256_set_m128i(load<Block>(from + at), earlier);
        }
      });
  store(kept, previous);
}

// The counter is one big-endian number.
void apply_counters(const Encryption& aes, uint8_t* counter, const uint8_t* from, uint8_t* to, size_t size) {
  using Halves = Vector<uint64_t, 2>;
  Halves value = reverse_blocks(load<Block>(counter));
  while (size > 0) {
    // Up to the next carry out of the low half.
    const size_t run = (std::min<uint64_t>((size / kBlockBytes) - 1, ~value[0]) + 1) * kBlockBytes;
    Halves next = value;
    aes.transform(
        to, run,
        [&]<typename V>(size_t) -> V {
          const Halves first = std::exchange(next, next + Halves{sizeof(V) / kBlockBytes, 0});
          if constexpr (sizeof(V) == sizeof(Block)) {
            return reverse_blocks<Block>(first);
          } else {
            return reverse_blocks<BlockPair>(Vector<uint64_t, 4>(spread<V>(first)) + Vector<uint64_t, 4>{0, 0, 1, 0});
          }
        },
        [=]<typename V>(size_t at) { return load<V>(from + at); });
    value = next + Halves{0, next[0] == 0 ? 1U : 0U};
    from += run;
    to += run;
    size -= run;
  }
  store(counter, reverse_blocks<Block>(value));
}

// Any number of bytes: a block of key stream that is only partly used waits in the object.
void run_counter(Object* mode, Array* schedule, const uint8_t* from, uint8_t* to, size_t size) {
  auto* counter = as_array(counter_value.get(mode))->elements<uint8_t>();
  auto* stream = as_array(counter_stream.get(mode))->elements<uint8_t>();
  auto used = load_relaxed(counter_used.in<uint32_t>(mode));
  size_t done = 0;
  const auto use_stream = [&] {
    for (; done < size && used < kBlockBytes; ++done) to[done] = from[done] ^ stream[used++];
  };
  use_stream();
  if (done < size) {
    const Encryption aes(schedule);
    const size_t whole = align_down(size - done, kBlockBytes);
    apply_counters(aes, counter, from + done, to + done, whole);
    done += whole;
    if (done < size) {
      store(stream, Block{});
      apply_counters(aes, counter, stream, stream, kBlockBytes);
      used = 0;
      use_stream();
    }
  }
  counter_used.in<uint32_t>(mode) = used;
}

// GHASH is POLYVAL (RFC 8452, appendix A) of the reversed blocks, under the key times x. Products add up unreduced.
template <typename V>
struct Product {
  void add(V left, V right) {
    low ^= multiply_halves<0x00>(left, right);
    middle ^= multiply_halves<0x01>(left, right) ^ multiply_halves<0x10>(left, right);
    high ^= multiply_halves<0x11>(left, right);
  }
  // Divides by x^128, 64 bits at a time.
  [[nodiscard]] Block reduced() const {
    Block sum = total(low);
    for (const Block next : {total(middle), total(high)}) {
      sum = Block{sum[1], sum[0]} ^ multiply_halves<0x10>(sum, kPolynomial) ^ next;
    }
    return sum;
  }
  static Block total(V blocks) {
    if constexpr (sizeof(V) == sizeof(Block)) {
      return blocks;
    } else {
      return _mm256_castsi256_si128(blocks) ^ _mm256_extracti128_si256(blocks, 1);
    }
  }

  static constexpr Block kPolynomial{1, static_cast<int64_t>(0xc2ULL << 56)};
  V low{}, middle{}, high{};
};

Block multiply(Block left, Block right) {
  Product<Block> product;
  product.add(left, right);
  return product.reduced();
}

constexpr size_t kHashPowers = 8;

// `powers` fall from the eighth to the first.
template <typename V>
Block hash_eight(Block state, const uint8_t* at, const uint8_t* powers) {
  Product<V> product;
#pragma unroll
  for (size_t done = kHashPowers * kBlockBytes; done > 0;) {
    done -= sizeof(V);
    const V blocks = reverse_blocks(load<V>(at + done));
    product.add(done == 0 ? blocks ^ V{state[0], state[1]} : blocks, load<V>(powers + done));
  }
  return product.reduced();
}

// The library's numbers have their high half first. It leaves room after the key, zeroed, for the VM's powers of it.
void hash_blocks(const uint8_t* at, size_t size, int64_t* kept_state, int64_t* table) {
  const auto high = static_cast<uint64_t>(table[0]);
  const auto low = static_cast<uint64_t>(table[1]);
  Block key = Vector<uint64_t, 2>{low << 1, (high << 1) | (low >> 63)};
  key ^= Product<Block>::kPolynomial & (table[0] >> 63);
  Block state{kept_state[1], kept_state[0]};
  constexpr size_t kStep = kHashPowers * kBlockBytes;
  auto* powers = reinterpret_cast<uint8_t*>(table + 2);
  if (size >= kStep && (table[2] | table[3]) == 0) {
    Block power = key;
    for (size_t index = kHashPowers; index-- > 0; power = multiply(power, key))
      store(powers + (index * kBlockBytes), power);
  }
  for (; size >= 2 * kStep && has_block_pairs(); size -= kStep, at += kStep)
    state = hash_eight<BlockPair>(state, at, powers);
  for (; size >= kStep; size -= kStep, at += kStep) state = hash_eight<Block>(state, at, powers);
  for (; size > 0; size -= kBlockBytes, at += kBlockBytes)
    state = multiply(state ^ reverse_blocks(load<Block>(at)), key);
  kept_state[0] = state[1];
  kept_state[1] = state[0];
}

END_VECTOR_CODE

template <auto Run, int32_t Unit = kBlockBytes>
int32_t run_mode(Thread& thread, Held<Object> mode, Held<Array> input, int32_t input_start, int32_t size,
                 Held<Array> output, int32_t output_start) {
  const Rooted<Array> schedule(thread, schedule_in_mode(mode));
  if (schedule == nullptr || size % Unit != 0 || !can_transform(input, input_start, output, output_start, size)) {
    return kDeclined;
  }
  in_pieces(thread, size, [&](size_t done, size_t piece) {
    Run(mode, schedule, input->elements<uint8_t>() + input_start + done,
        output->elements<uint8_t>() + output_start + done, piece);
  });
  return size;
}

int32_t run_hash(Thread& thread, Held<Array> data, int32_t start, int32_t blocks, Held<Array> state,
                 Held<Array> table) {
  if (blocks < 0 || blocks > INT32_MAX / kBlockBytes || !has_range(data, start, blocks * kBlockBytes) ||
      !has_range<int64_t>(state, 0, 2) || !has_range<int64_t>(table, 2, 2 * kHashPowers)) {
    return kDeclined;
  }
  in_pieces(thread, blocks * kBlockBytes, [&](size_t done, size_t size) {
    hash_blocks(data->elements<uint8_t>() + start + done, size, state->elements<int64_t>(), table->elements<int64_t>());
  });
  return kDone;
}

constexpr std::string_view kAes = "com/sun/crypto/provider/AESCrypt";
constexpr std::string_view kCodeBook = "com/sun/crypto/provider/ElectronicCodeBook";
constexpr std::string_view kChain = "com/sun/crypto/provider/CipherBlockChaining";
constexpr std::string_view kOfMode = "([BII[BI)I";

constexpr Builtin kIntrinsics[] = {
    {kAes, "implEncryptBlock", "([BI[BI)V", leaf_intrinsic<&transform_block<Direction::Encrypt>, Writes::Bytes>},
    {kAes, "implDecryptBlock", "([BI[BI)V", leaf_intrinsic<&transform_block<Direction::Decrypt>, Writes::Bytes>},
    {kCodeBook, "implECBEncrypt", kOfMode, intrinsic<&run_mode<run_code_book<Direction::Encrypt>>>},
    {kCodeBook, "implECBDecrypt", kOfMode, intrinsic<&run_mode<run_code_book<Direction::Decrypt>>>},
    {kChain, "implEncrypt", kOfMode, intrinsic<&run_mode<encrypt_chain>>},
    {kChain, "implDecrypt", kOfMode, intrinsic<&run_mode<decrypt_chain>>},
    {"com/sun/crypto/provider/CounterMode", "implCrypt", kOfMode, intrinsic<&run_mode<run_counter, 1>>},
    {"com/sun/crypto/provider/GHASH", "processBlocks", "([BII[J[J)V", intrinsic<&run_hash>},
};

}  // namespace

void register_cipher_intrinsics() { register_builtins(kIntrinsics, has_block_instructions()); }

}  // namespace dewar::x64
