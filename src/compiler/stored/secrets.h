// Which numbers may be written to the cache. Anything that the program computed may be a secret.
#pragma once

#include "model/class.h"

namespace dewar::compiler {

// Whether this value of a primitive field describes the library or the VM, or is a mere flag.
bool is_public_value(const Field& field, int64_t bits);
// Whether the method, which is translated, belongs to a class that the program made, and has numbers in its code.
bool has_private_literals(const Method& method);

}  // namespace dewar::compiler
