// Why compiled code goes back to the interpreter.
#pragma once

#include <cstdint>
#include <string_view>

namespace dewar::compiler {

enum class Trap : uint8_t {
  Null,
  Bounds,
  Cast,
  ArrayStore,
  DivideByZero,
  Speculation,    // A class differs from the one that the site had seen.
  Unreached,      // The code had never run, or could not be linked.
  Uninitialized,  // A class must be initialised first, or a site linked.
  Hoisted,        // A check that was moved out of a loop.
  Intrinsic,      // A case that an intrinsic leaves to the library's method.
  Exception,      // A handler that was not compiled may be wanted.
  Finalizer,      // A new object must be registered.
  Monitor,
  Stress,  // From here on, the code is not at fault.
  Invalidated,
  Improved,  // There is better code for the loop.
};

constexpr std::string_view name_of(Trap trap) {
  constexpr std::string_view kNames[] = {"null",           "bounds",      "cast",        "array-store",
                                         "divide-by-zero", "speculation", "unreached",   "uninitialized",
                                         "hoisted",        "intrinsic",   "exception",   "finalizer",
                                         "monitor",        "stress",      "invalidated", "improved"};
  static_assert(std::size(kNames) == static_cast<size_t>(Trap::Improved) + 1);
  return kNames[static_cast<size_t>(trap)];
}

}  // namespace dewar::compiler
