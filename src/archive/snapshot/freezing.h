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

// After the last collection. Removes what belongs to this process from the records: bindings other than the first
// `builtin_count`, counts of calls, and images in the C heap. Returns how much of the record region to save.
size_t freeze_records(uint32_t builtin_count);

}  // namespace dewar
