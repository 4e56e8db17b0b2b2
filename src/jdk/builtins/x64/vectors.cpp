// The list of the families of vector intrinsics.
#include "jdk/builtins/x64/vectors.h"

namespace dewar {

void register_vector_intrinsics() {
  x64::register_array_intrinsics();
  x64::register_string_intrinsics();
  x64::register_base64_intrinsics();
  x64::register_checksum_intrinsics();
  x64::register_cipher_intrinsics();
}

}  // namespace dewar
