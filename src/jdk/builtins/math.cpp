// The floating-point methods of the library that C runs much faster than their bytecode or JNI form.
#include <cmath>

#include "jdk/builtin.h"

namespace dewar {
namespace {

int64_t same_bits(int64_t bits) { return bits; }

// The C library's are within the one unit in the last place that java.lang.Math allows.
template <double (*Function)(double)>
double math(double value) {
  return Function(value);
}

double logarithm10(double value) { return static_cast<double>(log10l(value)); }

double power(double base, double exponent) {
  if (std::fabs(base) == 1 && !std::isfinite(exponent)) return NAN;  // C gives 1.
  return std::pow(base, exponent);
}

// Its bytecode goes through BigDecimal.
template <typename Real>
Real fused_multiply_add(Real left, Real right, Real addend) {
  return std::fma(left, right, addend);
}

constexpr Builtin kBuiltins[] = {
    {"java/lang/Float", "floatToRawIntBits", {}, leaf<&same_bits, Writes::Nothing>},
    {"java/lang/Float", "intBitsToFloat", {}, leaf<&same_bits, Writes::Nothing>},
    {"java/lang/Double", "doubleToRawLongBits", {}, leaf<&same_bits, Writes::Nothing>},
    {"java/lang/Double", "longBitsToDouble", {}, leaf<&same_bits, Writes::Nothing>},
    {"java/lang/StrictMath", "sqrt", {}, leaf<&math<sqrt>, Writes::Nothing>},
    {"java/lang/Math", "sqrt", {}, leaf<&math<sqrt>, Writes::Nothing>},
    {"java/lang/Math", "sin", {}, leaf<&math<sin>, Writes::Nothing>},
    {"java/lang/Math", "cos", {}, leaf<&math<cos>, Writes::Nothing>},
    {"java/lang/Math", "tan", {}, leaf<&math<tan>, Writes::Nothing>},
    {"java/lang/Math", "exp", {}, leaf<&math<exp>, Writes::Nothing>},
    {"java/lang/Math", "log", {}, leaf<&math<log>, Writes::Nothing>},
    {"java/lang/Math", "log10", {}, leaf<&logarithm10, Writes::Nothing>},
    {"java/lang/Math", "pow", {}, leaf<&power, Writes::Nothing>},
    {"java/lang/Math", "fma", "(FFF)F", leaf<&fused_multiply_add<float>, Writes::Nothing>},
    {"java/lang/Math", "fma", "(DDD)D", leaf<&fused_multiply_add<double>, Writes::Nothing>},
};

}  // namespace

void register_math_builtins() { register_builtins(kBuiltins); }

}  // namespace dewar
