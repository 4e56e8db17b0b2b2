#pragma once

#include <string>

#include "model/class.h"

namespace dewar {

// What the instruction could not do, and what was null (JEP 358). Empty if it cannot raise a NullPointerException, or
// is the call of that exception's constructor.
std::string describe_null_pointer(const Method& method, uint32_t bytecode_index);

}  // namespace dewar
