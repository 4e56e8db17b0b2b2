// BigInteger's products, quotients and modular powers, by GMP, which is loaded when numbers are first large enough to
// repay that. GMP works on copies, so the thread is Safe during any long calculation.
#include <dlfcn.h>
#include <gmp.h>

#include <cstring>
#include <memory>

#include "jdk/builtins/intrinsic.h"
#include "jdk/library_objects.h"
#include "runtime/classes/named_fields.h"
#include "runtime/objects/allocation.h"

namespace dewar {
namespace {

// GMP ends the process if it runs out of memory, and keeps scratch space on the stack. The library splits longer
// numbers into parts that come back here.
constexpr int32_t kMostWords = 1 << 18;
constexpr int32_t kMostModulusWords = 1 << 12;  // A power keeps up to 512 numbers of this size.
constexpr size_t kStackBytes = 192 * kKiB;
// So many limbs are kept on the stack, and multiplied in a few microseconds.
constexpr size_t kMostShortLimbs = 128;
// Up to this many products of limbs, a plain loop is as fast.
constexpr size_t kMostPlainProducts = 24;
constexpr int32_t kLeastDividendWords = 8;

struct Gmp {
  decltype(&mpn_mul) multiply_limbs;
  decltype(&mpn_sqr) square_limbs;
  decltype(&mpn_tdiv_qr) divide_limbs;
  decltype(&mpz_init) initialize;
  decltype(&mpz_clear) clear;
  decltype(&mpz_powm) power;
};

const Gmp* load_gmp() {
  void* library = dlopen("libgmp.so.10", RTLD_LAZY | RTLD_LOCAL);
  if (library == nullptr) return nullptr;
  static Gmp gmp;
  const auto find = [&]<typename Function>(Function& function, const char* name) {
    return (function = reinterpret_cast<Function>(dlsym(library, name))) != nullptr;
  };
  const bool is_complete = find(gmp.multiply_limbs, "__gmpn_mul") && find(gmp.square_limbs, "__gmpn_sqr") &&
                           find(gmp.divide_limbs, "__gmpn_tdiv_qr") && find(gmp.initialize, "__gmpz_init") &&
                           find(gmp.clear, "__gmpz_clear") && find(gmp.power, "__gmpz_powm");
  return is_complete ? &gmp : nullptr;
}

// Null if it is not installed, or the stack is short.
const Gmp* find_gmp(Thread& thread) {
  static constinit const Gmp* found = nullptr;
  if (address_of(__builtin_frame_address(0)) < thread.true_native_limit + kStackBytes) return nullptr;
  if (const Gmp* gmp = load_acquire(found)) return gmp;
  const SafeRegion safe(thread);  // The dynamic linker's lock may be held for long.
  static const Gmp* const loaded = load_gmp();
  store_release(found, loaded);
  return loaded;
}

// A magnitude off the heap, with its low 64 bits first. The library's has its high 32 bits first.
class Limbs {
 public:
  explicit Limbs(size_t size) : size_(size) {
    if (size > std::size(inline_)) data_ = (outside_ = std::make_unique_for_overwrite<mp_limb_t[]>(size)).get();
  }
  Limbs(Array* magnitude, size_t words) : Limbs((words + 1) / 2) {
    const uint32_t* end = magnitude->elements<uint32_t>() + words;
    for (size_t index = 0; index < words / 2; ++index) {
      uint64_t pair;
      std::memcpy(&pair, end - (2 * index) - 2, sizeof pair);
      data_[index] = std::rotl(pair, 32);
    }
    if (words % 2 != 0) data_[size_ - 1] = *magnitude->elements<uint32_t>();
  }
  explicit Limbs(Array* magnitude) : Limbs(magnitude, magnitude->length) {}

  [[nodiscard]] size_t size() const { return size_; }
  [[nodiscard]] mp_limb_t* data() const { return data_; }
  [[nodiscard]] std::span<const mp_limb_t> all() const { return {data_, size_}; }
  // For GMP to read. The top limb is not zero.
  [[nodiscard]] __mpz_struct view() const { return {0, static_cast<int>(size_), data_}; }

 private:
  size_t size_;
  mp_limb_t* data_ = inline_;
  std::unique_ptr<mp_limb_t[]> outside_;
  mp_limb_t inline_[kMostShortLimbs];
};

// The lowest `words` of the limbs.
void write_words(const mp_limb_t* limbs, Array* magnitude, size_t words) {
  uint32_t* end = magnitude->elements<uint32_t>() + words;
  for (size_t index = 0; index < words / 2; ++index) {
    const uint64_t pair = std::rotl(limbs[index], 32);
    std::memcpy(end - (2 * index) - 2, &pair, sizeof pair);
  }
  if (words % 2 != 0) *magnitude->elements<uint32_t>() = static_cast<uint32_t>(limbs[words / 2]);
}

template <typename Calculate>
void calculate_on(Thread& thread, size_t limbs, const Calculate& calculate) {
  if (limbs <= kMostShortLimbs) return calculate();
  const SafeRegion safe(thread);
  calculate();
}

void multiply_plainly(const Limbs& left, const Limbs& right, mp_limb_t* product) {
  for (size_t row = 0; row < right.size(); ++row) {
    mp_limb_t carry = 0;
    for (size_t column = 0; column < left.size(); ++column) {
      const __uint128_t sum =
          (__uint128_t{left.data()[column]} * right.data()[row]) + (row != 0 ? product[row + column] : 0) + carry;
      product[row + column] = static_cast<mp_limb_t>(sum);
      carry = static_cast<mp_limb_t>(sum >> 64);
    }
    product[row + left.size()] = carry;
  }
}

// False if that needs GMP, which is missing.
bool multiply(Thread& thread, const Limbs& left, const Limbs& right, const Limbs& product) {
  if (left.size() < right.size()) return multiply(thread, right, left, product);
  if (left.size() * right.size() <= kMostPlainProducts) {
    multiply_plainly(left, right, product.data());
    return true;
  }
  const Gmp* gmp = find_gmp(thread);
  if (gmp == nullptr) return false;
  calculate_on(thread, left.size(), [&] {
    if (&left == &right) return gmp->square_limbs(product.data(), left.data(), left.size());
    gmp->multiply_limbs(product.data(), left.data(), left.size(), right.data(), right.size());
  });
  return true;
}

bool has_words(const Array* magnitude, int32_t words) {
  return words > 0 && words <= kMostWords && has_range<int32_t>(magnitude, 0, words);
}

Throws<Array*> multiply_words(Thread& thread, Array* left, int32_t left_words, Array* right, int32_t right_words,
                              Held<Array> offered) {
  if (!has_words(left, left_words) || !has_words(right, right_words)) return nullptr;
  const bool is_square = left == right && left_words == right_words;
  const Limbs first(left, left_words);
  const Limbs second(right, is_square ? 0 : right_words);
  const Limbs product(first.size() + (is_square ? first : second).size());
  if (!multiply(thread, first, is_square ? first : second, product)) return nullptr;
  const int32_t words = left_words + right_words;
  Array* result = has_range<int32_t>(offered, 0, words) ? offered : TRY(new_array(thread, BasicType::Int, words));
  write_words(product.data(), result, words);
  return result;
}

Throws<Array*> square_words(Thread& thread, Array* magnitude, int32_t words, Held<Array> result) {
  return multiply_words(thread, magnitude, words, magnitude, words, result);
}

constinit LibraryField number_sign{"signum"};
constinit LibraryField number_magnitude{"mag"};

Array* magnitude_of(Object* number) { return as_array(number_magnitude.get(number)); }
bool is_usable(Object* number) { return has_words(magnitude_of(number), magnitude_of(number)->length); }

// A copy of a number that is_usable().
struct Number : Limbs {
  explicit Number(Object* number)
      : Limbs(magnitude_of(number)), sign(number_sign.in<int32_t>(number)), klass(number->klass()) {
    while (klass->name() != "java/math/BigInteger") klass = klass->super;
  }

  int32_t sign;
  Class* klass;
};

// The other fields of a BigInteger are caches, in which zero means unknown.
Throws<Object*> new_number(Thread& thread, Class* klass, int32_t sign, std::span<const mp_limb_t> limbs) {
  while (!limbs.empty() && limbs.back() == 0) limbs = limbs.first(limbs.size() - 1);
  if (limbs.empty()) return get_static(klass, "ZERO");
  const auto words = static_cast<int32_t>((2 * limbs.size()) - (limbs.back() >> 32 == 0 ? 1 : 0));
  const Rooted<Array> magnitude(thread, TRY(new_array(thread, BasicType::Int, words)));
  write_words(limbs.data(), magnitude, words);
  Object* number = TRY(new_instance(thread, klass));
  number_sign.in<int32_t>(number) = sign;
  number_magnitude.set(number, magnitude);
  return number;
}

Throws<Object*> multiply_numbers(Thread& thread, Object* left, Object* right) {
  if (!is_usable(left) || !is_usable(right)) return nullptr;
  const bool is_square = left == right;
  const Number first(left);
  const Number second(right);
  const Limbs product(first.size() + second.size());
  if (!multiply(thread, first, is_square ? first : second, product)) return nullptr;
  return new_number(thread, first.klass, first.sign * second.sign, product.all());
}

Throws<Object*> square_number(Thread& thread, Object* number) { return multiply_numbers(thread, number, number); }

enum class Wanted : uint8_t { Quotient, Remainder, Both };

template <Wanted Part>
Throws<Object*> divide(Thread& thread, Object* left, Object* right) {
  if (!is_usable(left) || !is_usable(right) || magnitude_of(left)->length < kLeastDividendWords ||
      magnitude_of(left)->length < magnitude_of(right)->length) {
    return nullptr;
  }
  const Number dividend(left);
  const Number divisor(right);
  const Gmp* gmp = find_gmp(thread);
  if (gmp == nullptr) return nullptr;
  const Limbs quotient(dividend.size() - divisor.size() + 1);
  const Limbs remainder(divisor.size());
  calculate_on(thread, dividend.size(), [&] {
    gmp->divide_limbs(quotient.data(), remainder.data(), 0, dividend.data(), dividend.size(), divisor.data(),
                      divisor.size());
  });
  const auto part = [&](size_t index) {
    return index == 0 ? new_number(thread, dividend.klass, dividend.sign * divisor.sign, quotient.all())
                      : new_number(thread, dividend.klass, dividend.sign, remainder.all());
  };
  if (Part == Wanted::Both) return generate_array(thread, dividend.klass, 2, part);
  return part(static_cast<size_t>(Part));
}

// None of the three is negative, and the base is already reduced.
Throws<Object*> raise_to_power(Thread& thread, Object* base_number, Object* exponent_number, Object* modulus_number) {
  if (!is_usable(base_number) || !is_usable(exponent_number) || !is_usable(modulus_number) ||
      magnitude_of(modulus_number)->length > kMostModulusWords) {
    return nullptr;
  }
  const Number base(base_number);
  const Number exponent(exponent_number);
  const Number modulus(modulus_number);
  const Gmp* gmp = find_gmp(thread);
  if (gmp == nullptr) return nullptr;
  const __mpz_struct inputs[] = {base.view(), exponent.view(), modulus.view()};
  __mpz_struct power;
  {
    const SafeRegion safe(thread);
    gmp->initialize(&power);
    gmp->power(&power, &inputs[0], &inputs[1], &inputs[2]);
  }
  Throws<Object*> result = new_number(thread, base.klass, 1, {power._mp_d, static_cast<size_t>(power._mp_size)});
  gmp->clear(&power);
  return result;
}

constexpr std::string_view kNumber = "java/math/BigInteger";
constexpr std::string_view kOfNone = "()Ljava/math/BigInteger;";
constexpr std::string_view kOfOne = "(Ljava/math/BigInteger;)Ljava/math/BigInteger;";
constexpr std::string_view kOfTwo = "(Ljava/math/BigInteger;Ljava/math/BigInteger;)Ljava/math/BigInteger;";
constexpr std::string_view kPairOfOne = "(Ljava/math/BigInteger;)[Ljava/math/BigInteger;";

constexpr Builtin kIntrinsics[] = {
    {kNumber, "implMultiplyToLen", "([II[II[I)[I", intrinsic<&multiply_words>},
    {kNumber, "implSquareToLen", "([II[II)[I", intrinsic<&square_words>},
    {kNumber, "multiplyKaratsuba", kOfTwo, intrinsic<&multiply_numbers>},
    {kNumber, "multiplyToomCook3", kOfTwo, intrinsic<&multiply_numbers>},
    {kNumber, "squareKaratsuba", kOfNone, intrinsic<&square_number>},
    {kNumber, "squareToomCook3", kOfNone, intrinsic<&square_number>},
    {kNumber, "divideKnuth", kOfOne, intrinsic<&divide<Wanted::Quotient>>},
    {kNumber, "remainderKnuth", kOfOne, intrinsic<&divide<Wanted::Remainder>>},
    {kNumber, "divideAndRemainderKnuth", kPairOfOne, intrinsic<&divide<Wanted::Both>>},
    {kNumber, "divideAndRemainderBurnikelZiegler", kPairOfOne, intrinsic<&divide<Wanted::Both>>},
    {kNumber, "oddModPow", kOfTwo, intrinsic<&raise_to_power>},
};

}  // namespace

void register_big_integer_intrinsics() { register_builtins(kIntrinsics); }

}  // namespace dewar
