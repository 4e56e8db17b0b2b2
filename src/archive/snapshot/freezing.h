// Turns a booted VM into what the snapshot holds. Only the calling thread exists, and no Java code runs afterwards.
#pragma once

#include <span>

#include "model/class.h"
#include "runtime/threads/thread.h"

namespace dewar {

// Zeroes its static fields and leaves it linked. The sites that name it stay as they are.
void forget_initialization(Class& klass);
// Each run of the snapshot initialises these classes again when it needs them.
void uninitialize(std::span<Class* const> classes);

// A method that is not native is then translated again, with the binding as its body; or, for 0, its bytecode.
void rebind_and_forget_code(Method& method, uint32_t native_index);
// Each run binds these again: all but the first `builtin_count` bindings.
void unbind_natives(uint32_t builtin_count);

// After the last collection. Removes what belongs to this process from the records: counts of calls, the receivers
// that sites have seen, and images in the C heap. Returns how much of the record region to save.
size_t freeze_records();

}  // namespace dewar
