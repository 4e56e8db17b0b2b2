// The compiler's side of stored code. It keeps none yet.
#include "compiler/stored_code.h"

namespace dewar {

void start_keeping_code() {}
size_t unsaved_code_weight() { return 0; }
void save_code(Thread& /*thread*/, FunctionRef<void(const Class&, Bytes)> /*store*/) {}

}  // namespace dewar
